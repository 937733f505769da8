// Package wikilink reads and resolves links by Obsidian's rules.
package wikilink

import (
	"net/url"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Link is one wikilink, embed or relative Markdown link.
type Link struct {
	Target      string // the file, without label or fragment; "" is the note itself
	Fragment    string // what follows the first #: headings, or ^block
	Line        int
	Embed       bool
	FrontMatter bool
	Markdown    bool // written [label](target)
}

// Note is what links need to know of a note. Its strings share the scanned text.
type Note struct {
	FrontMatter string // between the dashes
	Links       []Link
	Headings    []string
	Blocks      []string // block ids, without the caret
}

// Scan reads a note in one pass, leaving out code and HTML comments.
func Scan(text string) Note {
	var s scanner
	front, body := markdown.SplitFrontMatter(text)
	s.FrontMatter, s.line = front, 1
	for line := range strings.Lines(front) {
		s.line++
		s.property(line)
	}
	s.line = strings.Count(text[:len(text)-len(body)], "\n")
	for line := range strings.Lines(body) {
		s.line++
		s.body(strings.TrimRight(line, " \t\r\n"))
	}
	return s.Note
}

type scanner struct {
	Note
	line      int
	fence     string // the run that opened the code block we are in
	quoted    bool   // that block lies in a quote, and ends with it
	comment   bool
	paragraph string // the line before, if an underline would make it a heading
}

func (s *scanner) property(line string) {
	for {
		at := strings.Index(line, "[[")
		if at < 0 {
			return
		}
		line = line[at+s.wikilink(line[at:], Link{FrontMatter: true}):]
	}
}

func (s *scanner) body(line string) {
	paragraph := s.paragraph
	s.paragraph = ""
	bare := strings.TrimLeft(line, " \t>")
	quoted := strings.Contains(line[:len(line)-len(bare)], ">")
	if s.fence != "" && (quoted || !s.quoted) {
		if strings.HasPrefix(bare, s.fence) && strings.Trim(bare, s.fence[:1]) == "" && quoted == s.quoted {
			s.fence = ""
		}
		return
	}
	if s.fence = ""; bare == "" {
		return
	}
	if !s.comment {
		if s.fence, s.quoted = openingFence(bare), quoted; s.fence != "" {
			return
		}
		title := strings.TrimLeft(bare, "#")
		switch level := len(bare) - len(title); {
		case level > 0 && level <= 6 && title != "" && (title[0] == ' ' || title[0] == '\t'):
			s.Headings = append(s.Headings, title[1:])
		case (bare[0] == '=' || bare[0] == '-') && strings.Trim(bare, bare[:1]) == "":
			if paragraph != "" {
				s.Headings = append(s.Headings, paragraph)
			}
		default:
			s.paragraph = bare
		}
		s.blockID(bare)
	}
	s.inline(bare)
}

func openingFence(line string) string {
	// A fence may open a list item.
	if c := line[0]; c == '-' || c == '*' || c == '+' || c >= '0' && c <= '9' {
		line = strings.TrimLeft(line, "-*+0123456789.) ")
	}
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return line[:len(line)-len(info)]
}

func (s *scanner) blockID(line string) {
	at := len(line)
	for at > 0 && isIDByte(line[at-1]) {
		at--
	}
	if at > 0 && at < len(line) && line[at-1] == '^' && (at == 1 || !isIDByte(line[at-2])) {
		s.Blocks = append(s.Blocks, line[at:])
	}
}

func isIDByte(c byte) bool {
	return c == '-' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

func (s *scanner) inline(line string) {
	if !s.comment && strings.IndexByte(line, '[') < 0 && strings.IndexByte(line, '<') < 0 {
		return
	}
	for at := 0; at < len(line); {
		if s.comment {
			end := strings.Index(line[at:], "-->")
			if end < 0 {
				return
			}
			s.comment, at = false, at+end+len("-->")
			continue
		}
		next := strings.IndexAny(line[at:], "[]`\\<")
		if next < 0 {
			return
		}
		at += next
		switch rest := line[at:]; {
		case rest[0] == '\\':
			at += 2
		case rest[0] == '`':
			at += codeSpan(rest)
		case strings.HasPrefix(rest, "[["):
			at += s.wikilink(rest, Link{Embed: at > 0 && line[at-1] == '!'})
		case strings.HasPrefix(rest, "]("):
			at += s.markdownLink(rest)
		case strings.HasPrefix(rest, "<!--"):
			s.comment, at = true, at+2
		default:
			at++
		}
	}
}

// codeSpan is the length of the span that text starts with, or of its
// backticks if nothing closes them.
func codeSpan(text string) int {
	ticks := len(text) - len(strings.TrimLeft(text, "`"))
	for rest := text[ticks:]; ; {
		at := strings.IndexByte(rest, '`')
		if at < 0 {
			return ticks
		}
		after := strings.TrimLeft(rest[at:], "`")
		if len(rest)-at-len(after) == ticks {
			return len(text) - len(after)
		}
		rest = after
	}
}

// longestLink bounds the search for a link's end, so that a line of opening
// brackets is still read in linear time.
const longestLink = 2048

// wikilink records the link that text starts with, and returns how far to skip.
func (s *scanner) wikilink(text string, link Link) int {
	inner, _, closed := strings.Cut(text[2:min(len(text), longestLink)], "]]")
	if !closed || strings.HasPrefix(inner, "[") || strings.Contains(inner, "[[") {
		return 1
	}
	name, _, labelled := strings.Cut(inner, "|")
	if labelled {
		name = strings.TrimSuffix(name, `\`) // in a table the bar is escaped
	}
	s.add(name, link)
	return len(inner) + 4
}

func (s *scanner) markdownLink(text string) int {
	inner, _, closed := strings.Cut(text[2:min(len(text), longestLink)], ")")
	name, _, _ := strings.Cut(inner, ` "`)
	if name, err := url.PathUnescape(strings.Trim(name, "<>")); closed && err == nil && !strings.Contains(name, ":") {
		s.add(name, Link{Markdown: true})
	}
	return 2
}

func (s *scanner) add(name string, link Link) {
	target, fragment, _ := strings.Cut(name, "#")
	link.Target, link.Fragment, link.Line = strings.TrimSpace(target), strings.TrimSpace(fragment), s.line
	if link.Target != "" || link.Fragment != "" {
		s.Links = append(s.Links, link)
	}
}
