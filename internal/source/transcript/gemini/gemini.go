// Package gemini reads the transcripts of Gemini CLI.
package gemini

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/session"
)

// Format describes Gemini CLI's transcripts.
func Format() session.Format {
	return session.Format{
		Source: event.Gemini,
		Roots:  func(p config.Paths) []string { return []string{filepath.Join(p.Gemini, "tmp")} },
		Holds:  holds,
		Open:   open,
		Read:   read,
	}
}

// holds accepts <project>/chats/<session> and the subagents below that.
func holds(rel string) bool {
	_, below, _ := strings.Cut(rel, "/")
	return strings.HasPrefix(below, "chats/") && (path.Ext(rel) == ".jsonl" || path.Ext(rel) == ".json")
}

// open finds the session's folder, which its records do not name.
func open(s *session.Session, root, rel string) {
	name, _, _ := strings.Cut(rel, "/")
	s.Machine = strings.Count(rel, "/") > 2
	// Without either file, the transcript's projectHash still serves.
	if marker, err := markdown.ReadBytes(filepath.Join(root, name, ".project_root")); err == nil {
		s.Move(bytes.TrimSpace(marker))
	} else if registry, err := markdown.ReadBytes(filepath.Join(root, "..", "projects.json")); err == nil {
		projects, _ := fastjson.ParseBytes(registry)
		projects.GetObject("projects").Visit(func(dir []byte, value *fastjson.Value) {
			if session.String(value) == name {
				s.Move(dir)
			}
		})
	}
}

// locate finds the registered place whose SHA-256 is hash.
func locate(s *session.Session, hash string) {
	short, err := strconv.ParseUint(hash[:min(len(hash), 8)], 16, 32)
	if err != nil {
		return
	}
	s.Seen.AddHash(uint32(short))
	s.Cwd = "/" // in no project, so the other records are passed over
	for _, p := range s.Projects {
		for _, place := range p.Places() {
			if strings.HasPrefix(hash, session.Key(place)) {
				s.Move([]byte(place))
			}
		}
	}
}

func read(s *session.Session, record *fastjson.Value) {
	if record.Exists("id") {
		message(s, record)
		return
	}
	s.ID = cmp.Or(s.ID, session.String(record, "sessionId"))
	s.Machine = s.Machine || session.String(record, "kind") == "subagent"
	if s.Cwd == "" {
		locate(s, session.String(record, "projectHash"))
	}
	// What $rewindTo takes back has still happened, so it changes nothing here.
	for _, m := range record.GetArray("$set", "messages") {
		message(s, m)
	}
}

// message takes in one copy of a message; it is written again as it progresses.
func message(s *session.Session, m *fastjson.Value) {
	id := session.String(m, "id")
	s.SetTime(m.GetStringBytes("timestamp"))
	switch string(m.GetStringBytes("type")) {
	case "user":
		// displayContent is what was typed, before commands and @files were expanded.
		text := cmp.Or(session.Text(m.Get("displayContent")), session.Text(m.Get("content")))
		text, _, _ = strings.Cut(text, "--- Content from referenced files ---")
		if !strings.HasPrefix(text, "System: ") {
			s.Prompt(id, text)
		}
	case "gemini":
		for _, tool := range m.GetArray("toolCalls") {
			// Some models number their calls from 0 in every session.
			result(s, call(s, session.Key(id, session.String(tool, "id")), tool), tool)
		}
	}
}
