package setup

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/jsonedit"
)

const hooksKey = "hooks"

// hookGroup has the same shape for all three agents.
type hookGroup struct {
	Hooks []handler `json:"hooks"`
}

type handler struct {
	Name    string      `json:"name,omitempty"`
	Type    string      `json:"type"`
	Command string      `json:"command"`
	Timeout json.Number `json:"timeout,omitempty"`
}

// foundHook is a handler that runs `brainsyncd hook`.
type foundHook struct {
	event          string
	group, handler int
	alone          bool   // in its group
	binary         string // "" if the user wrote the command in a way of their own
}

func (h foundHook) groupPath() []string { return []string{hooksKey, h.event, strconv.Itoa(h.group)} }

func (h foundHook) path() []string { return append(h.groupPath(), hooksKey, strconv.Itoa(h.handler)) }

// CheckBinary refuses a path that cannot be written safely: the agents expand
// variables in their settings, and Claude Code runs what a skill has in backticks.
func CheckBinary(path string) error {
	if _, err := syntax.Quote(path, syntax.LangPOSIX); err != nil || strings.ContainsAny(path, "$`\"\\") {
		return fmt.Errorf("the agents would misread the path %q; move the program to one without $, `, \", \\ or control characters", path)
	}
	return nil
}

func shellWord(path string) string {
	word, _ := syntax.Quote(path, syntax.LangPOSIX) // see CheckBinary
	return word
}

func (a Agent) hookArguments() string { return " hook " + string(a.Name) }

// findHooks lists the handlers that run brainsyncd, in the order of the file
// within each event.
func (a Agent) findHooks(doc *jsonedit.Document, binary string) ([]foundHook, error) {
	var events map[string]json.RawMessage
	if _, err := doc.Get(&events, hooksKey); err != nil {
		return nil, errors.New(`"hooks" is not an object`)
	}
	var found []foundHook
	for _, eventName := range slices.Sorted(maps.Keys(events)) {
		var groups []hookGroup
		_ = json.Unmarshal(events[eventName], &groups) // what has another shape is not ours, and the rest is still decoded
		for i, group := range groups {
			for j, h := range group.Hooks {
				at := foundHook{event: eventName, group: i, handler: j, alone: len(group.Hooks) == 1}
				word, plain := strings.CutSuffix(h.Command, a.hookArguments())
				if path := strings.Trim(word, `'"`); plain && isProgram(path, binary) && shellWord(path) == word {
					at.binary = path
				}
				if at.binary != "" || strings.Contains(h.Command, name) && strings.Contains(h.Command, a.hookArguments()) {
					found = append(found, at)
				}
			}
		}
	}
	return found, nil
}

// addHooks leaves a hook that is there in its place, with the user's matcher
// and timeout: Codex ties its trust in a hook to the hook's position.
func (a Agent) addHooks(doc *jsonedit.Document, binary string) error {
	found, err := a.findHooks(doc, binary)
	command := shellWord(binary) + a.hookArguments()
	for _, h := range found {
		if h.binary != "" && h.binary != binary {
			err = cmp.Or(err, doc.Set(command, append(h.path(), "command")...))
		}
	}
	for _, hook := range a.lacking(found) {
		h, unit := handler{Type: "command", Command: command}, time.Second
		if a.Name == event.Gemini {
			h.Name, unit = name, time.Millisecond
		}
		h.Timeout = json.Number(strconv.Itoa(int(hook.Timeout / unit)))
		err = cmp.Or(err, doc.Append(hookGroup{[]handler{h}}, hooksKey, hook.Name))
	}
	return err
}

func (a Agent) lacking(found []foundHook) []Hook {
	return slices.DeleteFunc(slices.Clone(a.Hooks), func(hook Hook) bool {
		return slices.ContainsFunc(found, func(h foundHook) bool { return h.event == hook.Name })
	})
}

// removeHooks returns the paths of the lists that it took something from.
func (a Agent) removeHooks(doc *jsonedit.Document, binary string) (lists [][]string, err error) {
	found, err := a.findHooks(doc, binary)
	for _, h := range slices.Backward(found) {
		if h.binary == "" {
			continue
		}
		path := h.path()
		if h.alone {
			path = h.groupPath()
		}
		err = cmp.Or(err, doc.Remove(path...))
		lists = append(lists, []string{hooksKey, h.event})
	}
	return lists, err
}
