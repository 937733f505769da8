package markdown

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Escape makes one line that can stand anywhere in a line of ours. It opens
// no HTML, comment, link, wikilink, tag, heading, list or fence, and holds no
// @file or !`command` for an agent to expand. Code spans stay code spans, and
// ordinary punctuation stays readable.
func Escape(text string) string {
	text = OneLine(text)
	var out strings.Builder
	blockMark := blockMarkAt(text)
	for at := 0; at < len(text); at++ {
		c, before, after := text[at], text[:at], text[at+1:]
		if c == '`' {
			if n := codeSpan(text[at:]); n > 0 && !strings.HasSuffix(before, "!") && !strings.HasSuffix(before, "`") {
				out.WriteString(text[at : at+n])
				at += n - 1
				continue
			}
		}
		if c == '<' && opensTag(after) {
			out.WriteString("&lt;") // a backslash would leave "<!--" for agents to strip
			continue
		}
		if at == blockMark || isActive(c, before, after) {
			out.WriteByte('\\')
		}
		out.WriteByte(c)
	}
	return out.String()
}

func opensTag(after string) bool {
	next, _ := utf8.DecodeRuneInString(after)
	return unicode.IsLetter(next) || strings.ContainsRune("!/?%", next)
}

// isActive reports whether c would mean something between its neighbours.
func isActive(c byte, before, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	startsWord := !unicode.IsLetter(previous) && !unicode.IsDigit(previous)
	switch c {
	case '`':
		return true
	case '\\':
		return after == "" || next < utf8.RuneSelf && (unicode.IsPunct(next) || unicode.IsSymbol(next))
	case '[':
		return previous == '[' || next == '[' || next == '^'
	case ']':
		return previous == ']' || next == ']'
	case '(':
		return previous == ']'
	case '%':
		return previous == '%' || next == '%' // an Obsidian comment
	case '#':
		return (before == "" || previous == ' ') && unicode.IsLetter(next) // an Obsidian tag
	case '@':
		return startsWord && after != "" && next != ' '
	}
	return false
}

// blockMarkAt finds the character that would start a block if the text came
// first on a line or in a list item, or returns -1.
func blockMarkAt(text string) int {
	level, _ := Heading(text)
	switch {
	case text == "":
		return -1
	case listMarker(text+" ") > 0:
		return listMarker(text+" ") - 2
	case level > 0, text[0] == '>', strings.HasPrefix(text, "~~~"), strings.Trim(text, "-=*_ ") == "",
		len(text) > 2 && text[0] == '[' && text[2] == ']', text[0] == '[' && strings.Contains(text, "]:"):
		return 0
	}
	return -1
}

// codeSpan returns the length of the harmless code span that starts text, or 0.
func codeSpan(text string) int {
	code, rest, closed := strings.Cut(text[1:], "`")
	if !closed || code == "" || strings.HasPrefix(rest, "`") || strings.HasSuffix(code, "!") ||
		strings.Contains(code, "<!--") || strings.Contains(code, "[[") || strings.Contains(code, "%%") {
		return 0
	}
	return len(code) + 2
}

// Code makes a one-line code span, whatever backticks the text holds.
func Code(text string) string {
	text = OneLine(text)
	if text == "" {
		return ""
	}
	// An agent runs !`command` wherever it stands in a skill.
	text = strings.ReplaceAll(text, "!`", "! `")
	ticks := strings.Repeat("`", longestTicks(text)+1)
	if len(ticks) > 1 || strings.HasSuffix(text, "!") {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// Codes makes a code span of each text.
func Codes(texts []string) []string {
	spans := make([]string, len(texts))
	for i, text := range texts {
		spans[i] = Code(text)
	}
	return spans
}

// Fence makes a fenced block that the text cannot close. It ends in a newline.
func Fence(language, text string) string {
	text = strings.TrimRight(LF(printable(text)), "\n")
	ticks := strings.Repeat("`", max(3, longestTicks(text)+1))
	return ticks + language + "\n" + text + "\n" + ticks + "\n"
}

func longestTicks(text string) int {
	longest, run := 0, 0
	for _, c := range []byte(text) {
		if run++; c != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

// YAML makes a one-line scalar that reads back as the same string, as a value
// or inside [a, b]. It is quoted only where it must be.
func YAML(text string) string {
	text = OneLine(text)
	var list []any
	plain := text != "" && !strings.ContainsAny(text, ":#") && unicode.IsLetter([]rune(text)[0]) && !strings.Contains(text, "---") &&
		yaml.Unmarshal([]byte("["+text+"]"), &list) == nil && len(list) == 1 && list[0] == any(text)
	switch strings.ToLower(text) {
	case "y", "n", "yes", "no", "on", "off": // booleans to a YAML 1.1 reader
		plain = false
	}
	if plain {
		return text
	}
	// Some readers end front matter at any "---", even inside a line.
	return strings.ReplaceAll(strconv.Quote(text), "---", `--\x2d`)
}
