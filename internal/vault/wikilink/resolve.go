package wikilink

import (
	"path"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Reason says why a link is broken.
type Reason string

// The reasons.
const (
	NoFile    Reason = "file"
	NoHeading Reason = "heading"
	NoBlock   Reason = "block"
)

// Resolver finds the file that a link names.
type Resolver struct {
	files   []string
	paths   map[string]int
	endings map[string]int // every end of a path that starts after a slash
}

// NewResolver indexes a vault's files, given by slash-separated paths from its root.
func NewResolver(files []string) *Resolver {
	r := &Resolver{files: files, paths: make(map[string]int, len(files)), endings: make(map[string]int, len(files))}
	for i, file := range files {
		key := fold(file)
		r.paths[key] = i
		for _, end, ok := strings.Cut(key, "/"); ok; _, end, ok = strings.Cut(end, "/") {
			if other, taken := r.endings[end]; !taken || len(file) < len(files[other]) {
				r.endings[end] = i
			}
		}
	}
	return r
}

// Resolve returns the index of the file that target means in the note from.
// Case does not count and .md is optional. A path from the root wins, then one
// from the note's folder, then the shortest that ends in target.
func (r *Resolver) Resolve(from, target string) (int, bool) {
	if target == "" {
		i, ok := r.paths[fold(from)]
		return i, ok
	}
	key := fold(target)
	if i, ok := r.find(from, key+".md"); ok {
		return i, true
	}
	return r.find(from, key)
}

func (r *Resolver) find(from, key string) (int, bool) {
	if i, ok := r.paths[strings.TrimPrefix(key, "/")]; ok || key[0] == '/' {
		return i, ok
	}
	folder := fold(from[:strings.LastIndexByte(from, '/')+1])
	if strings.Contains(key, "./") {
		i, ok := r.paths[path.Clean(folder+key)]
		return i, ok
	}
	if i, ok := r.paths[folder+key]; ok {
		return i, true
	}
	i, ok := r.endings[key]
	return i, ok
}

// fold makes equal the names that differ in case, or as macOS stores accents.
func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// Anchors are the places in a note that a link's fragment can name.
type Anchors struct {
	headings map[string][]int // by key: their positions, rising
	blocks   map[string]bool
}

// NewAnchors indexes a note's headings and block ids.
func NewAnchors(headings, blocks []string) Anchors {
	a := Anchors{headings: make(map[string][]int, len(headings)), blocks: make(map[string]bool, len(blocks))}
	for i, heading := range headings {
		key := headingKey(heading)
		a.headings[key] = append(a.headings[key], i)
	}
	for _, id := range blocks {
		a.blocks[strings.ToLower(id)] = true
	}
	return a
}

// Missing says why the note does not hold a fragment, and "" if it does.
func (a Anchors) Missing(fragment string) Reason {
	if id, ok := strings.CutPrefix(fragment, "^"); ok {
		if a.blocks[strings.ToLower(id)] {
			return ""
		}
		return NoBlock
	}
	// Note#A#B is a heading B somewhere after a heading A.
	last := -1
parts:
	for part := range strings.SplitSeq(fragment, "#") {
		if part == "" {
			continue
		}
		for _, at := range a.headings[headingKey(part)] {
			if at > last {
				last = at
				continue parts
			}
		}
		return NoHeading
	}
	return ""
}

// headingKey drops the punctuation that Obsidian leaves out of heading links.
func headingKey(heading string) string {
	return strings.Join(strings.FieldsFunc(fold(heading), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("!\"#$%&()*+,.:;<=>?@^`{|}~/[]\\", r)
	}), " ")
}
