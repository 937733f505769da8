package writer

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

const (
	excludePath  = "info/exclude"
	excludeBegin = "# brainsyncd: files that it writes. Delete a line to let git see the file.\n"
	excludeEnd   = "# brainsyncd: end\n"
	excludeMade  = "# This file was made by brainsyncd.\n"
)

// excludeFile is a repository's info/exclude. Our lines are a block at its
// top, so that the user's own rules have the last word.
type excludeFile struct {
	site         site
	was          content
	above, below string
	made         bool
	patterns     map[string]bool
}

func readExclude(p *repo) (*excludeFile, error) {
	root, err := filepath.EvalSymlinks(p.CommonDir)
	if err != nil {
		return nil, err
	}
	e := &excludeFile{patterns: map[string]bool{}}
	if e.site, err = siteBelow(root, excludePath); err != nil {
		return nil, err
	}
	if e.was, _, err = e.site.read(); err != nil {
		return nil, err
	}
	e.below, e.made = strings.TrimPrefix(e.was.data, markdown.BOM), !e.was.exists
	e.above = e.was.data[:len(e.was.data)-len(e.below)]
	above, rest, _ := strings.Cut(e.was.data, strings.TrimSpace(excludeBegin))
	block, below, found := strings.Cut(rest, strings.TrimSpace(excludeEnd))
	if !found {
		return e, nil
	}
	e.above, e.below = above, strings.TrimPrefix(strings.TrimPrefix(below, "\r"), "\n")
	for line := range strings.Lines(plain(block)) {
		if line == excludeMade {
			e.made = true
		} else if line != "\n" {
			e.patterns[strings.TrimSuffix(line, "\n")] = true
		}
	}
	return e, nil
}

func (e *excludeFile) render() content {
	if len(e.patterns) == 0 {
		return content{e.above + e.below, !e.made || e.above+e.below != ""}
	}
	block := excludeBegin
	if e.made {
		block += excludeMade
	}
	block += strings.Join(slices.Sorted(maps.Keys(e.patterns)), "\n") + "\n" + excludeEnd
	return content{e.above + block + e.below, true}
}

// pattern matches one path and no other.
func pattern(path string) string {
	var out strings.Builder
	out.WriteByte('/')
	for _, c := range []byte(path) {
		switch c {
		case '\n', '\r':
			c = '?' // a pattern cannot hold a line end
		case '\\', '*', '?', '[', ' ':
			out.WriteByte('\\')
		}
		out.WriteByte(c)
	}
	return out.String()
}

// hides reports whether our block lists a file.
func (p *repo) hides(s site) bool { return p.patterns()[pattern(p.rel(s))] }

// patterns is empty if the exclude file cannot be read; editExclude reports why.
func (p *repo) patterns() map[string]bool {
	if p.hidden == nil {
		if p.hidden, _ = readExclude(p); p.hidden == nil {
			p.hidden = &excludeFile{}
		}
	}
	return p.hidden.patterns
}

// editExclude changes our lines, and writes the file if that made a difference.
func (r *run) editExclude(p *repo, edit func(patterns map[string]bool)) error {
	r.exclude.Lock() // the projects of one repository share the file
	defer r.exclude.Unlock()
	p.hidden = nil
	e, err := readExclude(p)
	if err == nil {
		known := maps.Clone(e.patterns)
		if edit(e.patterns); maps.Equal(known, e.patterns) {
			return nil
		}
		d := &draft{run: r, site: e.site, before: e.was, after: e.render(), mode: 0o644}
		if err = d.write(); err == nil && d.removes() {
			d.site.removeFolders(1)
		}
	}
	if errors.Is(err, held(Busy)) {
		err = errors.New("another program is writing it")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(p.CommonDir, excludePath), err)
	}
	return nil
}
