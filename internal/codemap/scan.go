package codemap

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
	"github.com/brainsyncd/brainsyncd/internal/codemap/lang"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/parallel"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

const (
	maxFileBytes = 2 << 20
	maxWorkers   = 4
	// A file written this recently may be written again without its time changing.
	clockTick = 25 * time.Millisecond
)

// entry is a file of the map while it is being built.
type entry struct {
	path     string
	language *lang.Language // nil for a config file that is not code
	standing standing
	info     stamp
	record
}

// stamp is what shows that a file has not changed.
type stamp struct{ size, modified int64 }

// choose picks, from a sorted list, the files that belong in the map.
func choose(files []string, listed func(file string) bool) []entry {
	standings := map[string]standing{}
	entries := make([]entry, 0, len(files))
	for _, file := range files {
		dir, name := path.Split(file)
		s, ok := standings[dir]
		if !ok {
			s = standingOf(path.Clean(dir), listed)
			standings[dir] = s
		}
		e := entry{path: file, language: lang.For(name), standing: s}
		if s == borrowed || isGeneratedName(name) || e.language == nil && (s == testCode || !isConfig(file)) {
			continue
		}
		if e.language != nil && isTestName(name) {
			e.standing = testCode
		}
		entries = append(entries, e)
	}
	return entries
}

// scan lists the entries, each with its facts: from the cache where the file
// has not changed. It drops those that are gone, generated or no regular files.
func (b *builder) scan(ctx context.Context) error {
	var cached map[string]record
	var cacheErr, err error
	var loading sync.WaitGroup
	loading.Go(func() { cached, cacheErr = b.cache.records() }) // while git works
	b.listed, err = project.Files(ctx, b.root)
	b.entries = choose(b.listed, b.isListed)
	if loading.Wait(); err != nil || cacheErr != nil {
		return errors.Join(err, cacheErr)
	}
	err = parallel.Each(ctx, len(b.entries), maxWorkers, func(i int) {
		e := &b.entries[i]
		var regular bool
		if e.info, regular = stampOf(b.root + "/" + e.path); !regular { // git also lists a tracked file that has been deleted
			return
		}
		switch known := cached[e.path]; {
		case e.language == nil:
			e.facts = &facts.File{}
		case known.facts != nil && known.stamp == e.info:
			e.record = known
		default:
			b.extract(e)
		}
	})
	if err != nil {
		return err
	}
	for _, e := range b.entries {
		if e.facts != nil {
			delete(cached, e.path)
		}
	}
	for file := range cached {
		b.cache.put(file, nil, nil)
	}
	b.entries = slices.DeleteFunc(b.entries, func(e entry) bool { return e.facts == nil || e.facts.Skipped })
	return nil
}

func stampOf(file string) (s stamp, regular bool) {
	info, err := os.Lstat(file)
	if err != nil {
		return s, false
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}, info.Mode().IsRegular()
}

func (b *builder) extract(e *entry) {
	r, sketch := record{stamp: e.info, facts: &facts.File{}}, []byte(nil)
	if age := time.Since(time.Unix(0, e.info.modified)); age >= 0 && age < clockTick {
		r.stamp.modified = 0
	}
	if source, err := b.read(e); err != nil {
		r.facts.Problem = err.Error()
		if e.info.size <= maxFileBytes { // its permissions may change without its time
			r.stamp.modified = 0
		}
	} else {
		depth := b.depthFor(e, source)
		var statements []*facts.Node
		if r.facts, statements = extract(e, source, depth); depth == lang.Schema {
			r.facts.Deferred, r.sketchSum = true, textSum(source)
		} else if len(statements) > 0 {
			sketch = facts.EncodeSketch(statements)
			r.facts.Active, r.sketchSum = flow.Triggered(e.path, statements, b.triggers[e.language.Family]...), bytesSum(sketch)
		}
	}
	// Decoding what was just encoded lets go of the source, which the facts point into.
	encoded := r.encode()
	e.record = decodeRecord(encoded)
	b.cache.put(e.path, encoded, sketch)
}

func (b *builder) depthFor(e *entry, source string) lang.Depth {
	switch {
	case e.standing != shipped:
		return lang.Outline
	case e.language.Defers && !flow.Hinted(e.path, source, b.triggers[e.language.Family]):
		return lang.Schema
	}
	return lang.Sketch
}

func bytesSum(data []byte) uint64 { return uint64(len(data))<<32 | uint64(crc32.ChecksumIEEE(data)) }

func textSum(text string) uint64 { return bytesSum(unsafe.Slice(unsafe.StringData(text), len(text))) }

// extract turns a panic into the file's problem, so that the rest goes on.
func extract(e *entry, source string, depth lang.Depth) (file *facts.File, sketch []*facts.Node) {
	defer func() {
		if cause := recover(); cause != nil {
			file, sketch = &facts.File{Problem: fmt.Sprint("not read: internal error: ", cause)}, nil
		}
	}()
	return e.language.Extract(e.path, source, depth)
}

// read gives a file's text. Its errors leave out the path, which would show the user's home.
func (b *builder) read(e *entry) (string, error) {
	if e.info.size > maxFileBytes {
		return "", fmt.Errorf("not read: larger than %d MB", maxFileBytes>>20)
	}
	text, err := markdown.ReadFile(b.root + "/" + e.path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return "", pathError.Err
	} else if err != nil {
		return "", errors.New(strings.TrimPrefix(err.Error(), b.root+"/"+e.path+": "))
	}
	return text, nil
}
