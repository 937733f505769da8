package writer

import (
	"net/url"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Block is a part between two HTML comments that carry its key. The second
// also carries a checksum, by which an untouched block is known without a
// record. Set the other fields of the result as needed; "" withdraws the block.
func Block(key, body string) Part {
	name := "brainsyncd:" + url.PathEscape(key)
	opening, closing := "<!-- "+name+" -->", "<!-- /"+name+" "
	wrap := func(body string) string {
		if unclosed := markdown.Unclosed(opening + "\n" + body); unclosed != "" {
			body += unclosed + "\n"
		}
		return opening + "\n" + body + closing + sum(body)[:6] + " -->\n"
	}
	part := Part{
		Key:  key,
		Find: func(text string) (Span, bool) { return findBlock(text, opening, closing) },
		Adopt: func(found string) bool {
			_, rest, _ := strings.Cut(found, "\n")
			end := strings.LastIndex(rest, closing)
			return end >= 0 && wrap(rest[:end]) == found
		},
	}
	part.untouched = part.Adopt
	if body != "" {
		part.Text = wrap(terminated(plain(body)))
	}
	return part
}

// findBlock skips markers that are quoted in a fence. A block that has lost
// its end is found as its first line, and so counts as edited.
func findBlock(text, opening, closing string) (span Span, found bool) {
	if !strings.Contains(text, opening) {
		return span, false
	}
	for line := range markdown.Lines(text) {
		switch {
		case line.Kind != markdown.Comment:
		case line.Text == opening:
			span, found = Span{line.Start, line.End}, true
		case found && strings.HasPrefix(line.Text, closing):
			return Span{span.Start, line.End}, true
		}
	}
	return span, found
}

// AtEnd is an Insert for the end of the file, after a blank line.
func AtEnd(text string) Spot {
	if contentEnd(text) < len(text) || text == "" {
		return Spot{At: len(text)}
	}
	return Spot{At: len(text), Before: "\n"}
}

// Under makes an Insert for a list item below a heading such as "## Tasks":
// after the section's own text and before any subsection. A missing heading is
// added at the end of the file.
func Under(heading string) func(string) Spot {
	_, title := markdown.Heading(heading)
	return func(text string) Spot {
		sections := markdown.Sections(text)
		for i, section := range sections {
			if !section.Is(title) {
				continue
			}
			end := section.End
			if i+1 < len(sections) {
				end = sections[i+1].Start
			}
			spot := Spot{At: contentEnd(text[:end])}
			last := strings.TrimSuffix(text[:spot.At], "\n")
			last = strings.TrimLeft(last[strings.LastIndexByte(last, '\n')+1:], " \t")
			if !strings.HasPrefix(last, "- ") && !strings.HasPrefix(last, "* ") {
				spot.Before = "\n"
			}
			if spot.At == end && end < len(text) {
				spot.After = "\n"
			}
			return spot
		}
		spot := AtEnd(text)
		spot.Before += heading + "\n\n"
		return spot
	}
}

// contentEnd is the offset past the last line that is not blank.
func contentEnd(text string) int {
	end := len(strings.TrimRight(text, " \t\n"))
	if end == 0 {
		return 0
	}
	if newline := strings.IndexByte(text[end:], '\n'); newline >= 0 {
		return end + newline + 1
	}
	return len(text)
}
