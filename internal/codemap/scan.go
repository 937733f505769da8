package codemap

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
	"github.com/brainsyncd/brainsyncd/internal/codemap/lang"
	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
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
	facts    *facts.File
	sum      uint32 // of the encoded facts
}

// stamp is what shows that a file has not changed.
type stamp struct{ size, modified int64 }

func (s stamp) encode() []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(s.size)), uint64(s.modified))
}

// choose picks, from a sorted list, the files that belong in the map.
func choose(files []string) []entry {
	listed := func(file string) bool { _, found := slices.BinarySearch(files, file); return found }
	standings := map[string]standing{}
	var entries []entry
	for _, file := range files {
		dir, name := path.Split(file)
		s, ok := standings[dir]
		if !ok {
			s = standingOf(path.Clean(dir), listed)
			standings[dir] = s
		}
		e := entry{path: file, language: lang.For(name), standing: s}
		if s == borrowed || isGeneratedName(name) || e.language == nil && (s == testing || !isConfig(file)) {
			continue
		}
		if e.language != nil && isTestName(name) {
			e.standing = testing
		}
		entries = append(entries, e)
	}
	return entries
}

// inParallel calls work with each index below n, until one call fails.
func inParallel(ctx context.Context, n int, work func(i int) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				if err := work(i); err != nil {
					stop(err)
				}
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}

// scan gives each entry its facts, from the cache where the file has not
// changed, and drops those that are gone, generated or no regular files.
func (b *builder) scan(ctx context.Context) error {
	defer syntax.Release()
	cached, err := b.cache.facts()
	if err != nil {
		return err
	}
	var forgotten sync.Map
	err = inParallel(ctx, len(b.entries), func(i int) error {
		e := &b.entries[i]
		info, err := os.Lstat(b.root + "/" + e.path)
		if err != nil || !info.Mode().IsRegular() {
			forgotten.Store(e.path, true)
			return nil //nolint:nilerr // git lists a tracked file that has been deleted
		}
		e.info = stamp{info.Size(), info.ModTime().UnixNano()}
		if e.language == nil {
			e.facts = &facts.File{}
			return nil
		}
		if encoded, ok := strings.CutPrefix(cached[e.path], string(e.info.encode())); ok && e.decode(encoded) == nil {
			return nil
		}
		return b.extract(e)
	})
	if err != nil {
		return err
	}
	for _, e := range b.entries {
		if _, gone := forgotten.Load(e.path); !gone {
			delete(cached, e.path)
		}
	}
	for file := range cached {
		if err := b.cache.put(file, nil, nil); err != nil {
			return err
		}
	}
	b.entries = slices.DeleteFunc(b.entries, func(e entry) bool { return e.facts == nil || e.facts.Skipped })
	return b.cache.flush()
}

func (e *entry) decode(encoded string) (err error) {
	e.facts, err = facts.Decode(encoded)
	e.sum = crc32.ChecksumIEEE([]byte(encoded))
	return err
}

func (b *builder) extract(e *entry) error {
	stamp := e.info
	if age := time.Since(time.Unix(0, stamp.modified)); age >= 0 && age < clockTick {
		stamp.modified = 0
	}
	file, sketch := &facts.File{}, []byte(nil)
	if source, err := b.read(e); err != nil {
		file.Problem = err.Error()
		if e.info.size <= maxFileBytes { // its permissions may change without its time
			stamp.modified = 0
		}
	} else {
		var statements []*facts.Node
		if file, statements = extract(e, source); len(statements) > 0 {
			sketch = facts.EncodeSketch(statements)
			file.Active = flow.Triggered(e.language.Family, statements, b.triggers)
			file.SketchSum = uint64(len(sketch))<<32 | uint64(crc32.ChecksumIEEE(sketch))
		}
	}
	// Decoding what was just encoded lets go of the source, which the facts point into.
	header := stamp.encode()
	encoded := file.Encode(header)
	return errors.Join(e.decode(string(encoded[len(header):])), b.cache.put(e.path, encoded, sketch))
}

// extract turns a panic into the file's problem: in a worker it would end the daemon.
func extract(e *entry, source string) (file *facts.File, sketch []*facts.Node) {
	defer func() {
		if cause := recover(); cause != nil {
			file, sketch = &facts.File{Problem: fmt.Sprint("not read: internal error: ", cause)}, nil
		}
	}()
	return e.language.Extract(e.path, source, e.standing == shipped)
}

// read gives a file's text. Its errors leave out the path, which would show the user's home.
func (b *builder) read(e *entry) (string, error) {
	if e.info.size > maxFileBytes {
		return "", fmt.Errorf("not read: larger than %d MB", maxFileBytes>>20)
	}
	text, err := markdown.ReadFile(b.root + "/" + e.path)
	if pathError := (&fs.PathError{}); errors.As(err, &pathError) {
		return "", pathError.Err
	} else if err != nil {
		return "", errors.New(strings.TrimPrefix(err.Error(), b.root+"/"+e.path+": "))
	}
	return text, nil
}
