package setup

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/jsonedit"
)

// Status is how far an agent's settings connect it to brainsyncd.
type Status struct {
	// Binaries are the programs that the entries made by setup run. Without
	// such entries there is none.
	Binaries   []string `json:"binaries,omitempty"`
	Complete   bool     `json:"complete"`              // every hook and the server are there
	Plugin     bool     `json:"plugin,omitempty"`      // the plugin is enabled
	ByHand     bool     `json:"by_hand,omitempty"`     // the user wrote an entry of their own
	HooksOff   string   `json:"hooks_off,omitempty"`   // the setting that keeps all hooks from running
	NeedsTrust bool     `json:"needs_trust,omitempty"` // the user has yet to trust a hook
}

// Inspect reads the agent's settings. binary is this program's lasting path.
func (a Agent) Inspect(binary string) (Status, error) {
	doc, err := read(a.HooksFile, a.parse)
	if err != nil {
		return Status{}, err
	}
	hooks, err := a.findHooks(doc, binary)
	if err != nil {
		return Status{}, fmt.Errorf("%s: %w", a.HooksFile, err)
	}
	var s Status
	var entry *server
	if a.Name == event.Codex {
		var config codexConfig
		config, err = read(a.ServerFile, parseCodex)
		entry = config.Servers.Ours
		s.NeedsTrust = slices.ContainsFunc(hooks, func(h foundHook) bool { return !config.trusts(a.HooksFile, h) })
		if on := config.Features.Hooks; on != nil && !*on {
			s.HooksOff = "features.hooks in " + a.ServerFile
		}
	} else {
		entry, err = read(a.ServerFile, func(text string) (*server, error) {
			doc, err := a.parse(text)
			if err != nil {
				return nil, err
			}
			return findServer(doc)
		})
		s.Plugin, s.HooksOff = a.Name == event.Claude && pluginEnabled(doc), a.hooksOff(doc)
	}
	s.Complete = entry != nil && len(a.lacking(hooks)) == 0
	if entry.ours(binary) {
		s.Binaries = append(s.Binaries, entry.Command)
	} else if entry != nil {
		s.ByHand = true
	}
	for _, h := range hooks {
		if h.binary == "" {
			s.ByHand = true
		} else if !slices.Contains(s.Binaries, h.binary) {
			s.Binaries = append(s.Binaries, h.binary)
		}
	}
	return s, err
}

func pluginEnabled(doc *jsonedit.Document) bool {
	var plugins map[string]bool
	_, _ = doc.Get(&plugins, "enabledPlugins") // another plugin's odd value is not our concern
	for id, enabled := range plugins {
		if enabled && strings.HasPrefix(id, name+"@") {
			return true
		}
	}
	return false
}

func (a Agent) hooksOff(doc *jsonedit.Document) string {
	path, off := []string{"disableAllHooks"}, true
	if a.Name == event.Gemini {
		path, off = []string{"hooksConfig", "enabled"}, false
	}
	var value bool
	if found, err := doc.Get(&value, path...); !found || err != nil || value != off {
		return ""
	}
	return strings.Join(path, ".") + " in " + a.HooksFile
}

// trusts reports whether the user has ever trusted the hook in this place.
func (c codexConfig) trusts(file string, h foundHook) bool {
	var snake strings.Builder
	for i, r := range h.event {
		if unicode.IsUpper(r) && i > 0 {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	for key, state := range c.Hooks.State {
		path, ok := strings.CutSuffix(key, fmt.Sprintf(":%s:%d:%d", snake.String(), h.group, h.handler))
		if ok && state.TrustedHash != "" && samePlace(path, file) {
			return true
		}
	}
	return false
}
