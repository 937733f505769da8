package codemap

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/lang"
	"github.com/brainsyncd/brainsyncd/internal/codemap/manifest"
	"github.com/brainsyncd/brainsyncd/internal/codemap/resolve"
)

// sketches is the project as the flow machine sees it.
type sketches struct {
	*builder
	*resolve.Resolver
	family  string
	decoded map[string][]*facts.Node
	err     error
}

func (s *sketches) Sketch(file string) []*facts.Node {
	statements, ok := s.decoded[file]
	if !ok {
		data, err := s.cache.sketch(file)
		if i, mapped := s.index[file]; mapped && err == nil && data == nil && s.entries[i].facts.Deferred {
			data = s.makeDeferred(&s.entries[i])
		}
		if err == nil && data != nil {
			statements, err = facts.DecodeSketch(string(data))
		}
		s.decoded[file], s.err = statements, cmp.Or(s.err, err)
	}
	return statements
}

func (s *sketches) makeDeferred(e *entry) []byte {
	source, _ := s.read(e)
	_, statements := extract(e, source, lang.Sketch)
	data := facts.EncodeSketch(statements)
	if sum := textSum(source); sum == e.sketchSum {
		s.cache.putSketch(e.path, data)
	} else { // it changed or went after the scan, so the next build must not trust this run
		e.sketchSum = sum
	}
	return data
}

func (s *sketches) Family(file string) string { return s.entries[s.index[file]].language.Family }

func (s *sketches) All() (files []string) {
	for i := range s.entries {
		if e := &s.entries[i]; e.takesPart(s.family) && e.standing == shipped {
			files = append(files, e.path)
		}
	}
	return files
}

func (s *sketches) Setting(file, key string) string {
	return manifest.Setting(file, s.config(file), key)
}

// Requires reports whether the package in a folder depends on another.
func (b *builder) Requires(dir, dependency string) bool {
	if b.requires[[2]string{dir, dependency}] {
		return true
	}
	// In some monorepos only the root has dependencies, and an app is known by its config.
	prefix := strings.TrimPrefix(dir+"/", "./") + dependency + ".config."
	i, _ := slices.BinarySearch(b.listed, prefix)
	return i < len(b.listed) && strings.HasPrefix(b.listed[i], prefix)
}
