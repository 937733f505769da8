// Package claude reads the transcripts of Claude Code.
package claude

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/session"
)

// Format describes Claude Code's transcripts.
func Format() session.Format {
	return session.Format{
		Source:  event.Claude,
		Roots:   func(p config.Paths) []string { return []string{filepath.Join(p.Claude, "projects")} },
		Holds:   holds,
		DirKeys: []string{"cwd"},
		Read:    read,
	}
}

// holds accepts <slug>/<session>.jsonl and, further down, those of subagents.
func holds(rel string) bool {
	return strings.HasSuffix(rel, ".jsonl") && (strings.Count(rel, "/") <= 1 || strings.HasPrefix(filepath.Base(rel), "agent-"))
}

func read(s *session.Session, record *fastjson.Value) {
	switch string(record.GetStringBytes("type")) {
	case "user":
		envelope(s, record)
		user(s, record)
	case "assistant":
		envelope(s, record)
		for _, block := range record.GetArray("message", "content") {
			if string(block.GetStringBytes("type")) == "tool_use" {
				call(s, block)
			}
		}
	case "progress":
		if data := record.Get("data"); s.Asks && string(data.GetStringBytes("type")) == "bash_progress" {
			s.SetTime(record.GetStringBytes("timestamp"))
			running(s, session.String(record, "parentToolUseID"), data.GetInt("elapsedTimeSeconds"))
		}
	case "queue-operation":
		envelope(s, record)
		switch text := session.Text(record.Get("content")); session.String(record, "operation") {
		case "enqueue":
			queued(s, text)
		case "popAll": // taken back into the editor
			s.Unqueue(text)
		}
	case "attachment":
		if a := record.Get("attachment"); string(a.GetStringBytes("type")) == "queued_command" && !a.GetBool("isMeta") {
			envelope(s, record)
			queued(s, session.Text(a.Get("prompt")))
		}
	}
}

func envelope(s *session.Session, record *fastjson.Value) {
	s.Move(record.GetStringBytes("cwd"))
	s.SetTime(record.GetStringBytes("timestamp"))
	s.Sidechain = record.GetBool("isSidechain")
	if id := record.GetStringBytes("sessionId"); len(id) > 0 && string(id) != s.ID {
		s.ID = string(id)
	}
	if branch := record.GetStringBytes("gitBranch"); branch != nil && string(branch) != s.Branch {
		s.Branch = redact.String(string(branch))
	}
}

func user(s *session.Session, record *fastjson.Value) {
	if mode := record.GetStringBytes("permissionMode"); mode != nil {
		s.Asks = string(mode) == "default" || string(mode) == "acceptEdits"
	}
	content := record.Get("message", "content")
	answered := false
	for _, block := range content.GetArray() {
		if string(block.GetStringBytes("type")) == "tool_result" {
			answered = true
			result(s, record, block)
		}
	}
	if answered || record.GetBool("isMeta") || record.GetBool("isCompactSummary") {
		return
	}
	text := strings.TrimSpace(session.Text(content))
	id := cmp.Or(session.String(record, "uuid"), session.Key(s.Time.String(), text))
	switch {
	case isNotice(text):
		notified(s, text)
	case strings.HasPrefix(text, "<command-message>"): // built-in commands start with their name instead
		name := strings.TrimPrefix(session.Between(text, "<command-name>", "<"), "/")
		s.End(s.Tool(id, event.ToolSkill, name, session.Between(text, "<command-args>", "</command-args>")), event.Passed, "")
	case strings.HasPrefix(text, "<command-name>"), strings.HasPrefix(text, "[Request interrupted"), strings.HasPrefix(text, "This skill can only be invoked"):
	case session.String(record, "promptSource") == "system":
		s.Unqueue(text)
	default:
		s.Headless = bytes.HasPrefix(record.GetStringBytes("entrypoint"), []byte("sdk"))
		s.Prompt(id, text)
	}
}

func queued(s *session.Session, text string) {
	first, _, _ := strings.Cut(text, " ")
	if isCommand := strings.LastIndexByte(first, '/') == 0; isNotice(text) {
		notified(s, text)
	} else if !isCommand {
		s.Queue(text)
	}
}

// isNotice recognises <task-notification> and its forerunners. The text that
// follows the element is Claude Code's as well.
func isNotice(text string) bool {
	tag, _, _ := strings.Cut(text[:min(len(text), 30)], ">")
	return strings.HasPrefix(tag, `{"task_id":`) || strings.HasPrefix(tag, "<") && strings.HasSuffix(tag, "-notification")
}
