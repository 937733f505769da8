package memory

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/snapshot"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// The agent loads this much of the index, and no more.
const (
	indexLines = 200
	IndexBytes = 25_000
)

const indexSeed = "# Memory Index\n\n"

// link is one line of the index.
type link struct {
	title, file, hook string
	first             bool // a brain, which goes above all others
	asItIs            bool // a line of ours may stay, but none is written
}

func (l link) String() string {
	title := markdown.Escape(strings.NewReplacer("[", "(", "]", ")", "`", "").Replace(l.title))
	return fmt.Sprintf("- [%s](%s): %s\n", title, l.file, markdown.Escape(l.hook))
}

var indexEntry = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-*] +\[.*\]\([^)]+\.md\)`) })

// planIndex gives each of our files a line, as far as the agent's own lines
// leave room: those always load, whatever becomes of ours.
func (p *planner) planIndex() {
	text, exists := p.files[IndexFile]
	if err := snapshot.Check(text); err != nil {
		p.fail(fmt.Errorf("%s: %w", p.abs(IndexFile), err))
		return
	}
	owned, err := p.Ledger.Owned(p.target(IndexFile))
	if err != nil {
		p.fail(err)
		return
	}
	ours := map[string]writer.Span{}
	owned = slices.DeleteFunc(owned, func(item writer.Item) bool { return item.Key == "" || item.Target.Project != p.Project.ID })
	if !exists {
		text = indexSeed
	}
	// Counted as if every line ended in CRLF, which it may.
	lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	room := space{indexLines - lines, IndexBytes - len(text) - lines - 1}
	for _, item := range owned {
		ours[item.Key] = item.Span
		room = space{room.lines + 1, room.bytes + item.Span.End - item.Span.Start + 1}
	}
	var edits []writer.Edit
	unlisted := 0
	for _, l := range p.listed {
		span, present := ours[l.file]
		switch line := l.String(); {
		case !present && (l.asItIs || strings.Contains(text, "("+l.file+")") || strings.Contains(text, "(./"+l.file+")")):
		case l.asItIs && room.take(span.End-span.Start):
			delete(ours, l.file)
		case !l.asItIs && room.take(len(line)):
			if !present || !l.first || !displaced(text, l.file) {
				delete(ours, l.file)
			}
			insert := afterLastEntry
			if l.first {
				insert = func(text string) writer.Spot { return onTop(text, room.lines > 0 && room.bytes > 2) }
			}
			// The index is rebuilt with the file, but a line that someone removes from it stays out.
			edits = append(edits, p.edit(IndexFile, writer.Part{Key: l.file, Text: line, Insert: insert, Create: true, Seed: indexSeed, Main: true}))
			if l.first && !present {
				p.Remarks[p.abs(IndexFile)] = "wired Brain entry"
			}
		default:
			unlisted++
		}
	}
	for _, item := range owned {
		_, surplus := ours[item.Key]
		_, onDisk := p.files[item.Key]
		switchedOff := strings.HasPrefix(item.Key, "brain") && !p.Brain || !strings.HasPrefix(item.Key, "brain") && !p.Typed
		if surplus && (!switchedOff || !onDisk) {
			p.Edits = append(p.Edits, p.edit(IndexFile, writer.Part{Key: item.Key}))
		}
	}
	p.Edits = append(p.Edits, edits...)
	if unlisted > 0 {
		p.fail(fmt.Errorf("%s has no room to list %s, as the agent loads only 200 lines or 25 KB of it; shorten it",
			p.abs(IndexFile), markdown.Count(unlisted, "memory file")))
	}
}

type space struct{ lines, bytes int }

func (s *space) take(size int) bool {
	fits := s.lines > 0 && s.bytes > size
	if fits {
		s.lines, s.bytes = s.lines-1, s.bytes-size-1
	}
	return fits
}

// displaced reports whether an entry that is no brain has come above a file's.
func displaced(text, file string) bool {
	for line := range markdown.Lines(text) {
		switch {
		case line.Kind != markdown.Prose || !indexEntry().MatchString(line.Text):
		case strings.Contains(line.Text, "]("+file+")"):
			return false
		case !strings.HasPrefix(line.Text, "- [Brain"):
			return true
		}
	}
	return false
}

// onTop places a line below the front matter and the title. With a line to
// spare, a blank one keeps text that follows from running into ours.
func onTop(text string, spare bool) writer.Spot {
	titled := false
	for line := range markdown.Lines(text) {
		level, _ := markdown.Heading(line.Text)
		switch {
		case line.Kind == markdown.FrontMatter || line.Blank() || strings.HasPrefix(line.Text, "- [Brain](brain.md)"):
		case level == 1 && !titled:
			titled = true
		case spare && !strings.HasPrefix(line.Text, "- "):
			return writer.Spot{At: line.Start, After: "\n"}
		default:
			return writer.Spot{At: line.Start}
		}
	}
	return writer.Spot{At: len(text)}
}

// afterLastEntry ends the first list of entries, with their wrapped lines.
func afterLastEntry(text string) writer.Spot {
	at := -1
	for line := range markdown.Lines(text) {
		switch {
		case line.Kind == markdown.Prose && indexEntry().MatchString(line.Text), at >= 0 && strings.HasPrefix(line.Text, "  "):
			at = line.End
		case at >= 0:
			return writer.Spot{At: at}
		}
	}
	return writer.Spot{At: len(text)}
}
