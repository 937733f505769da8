package codemap

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
	"github.com/brainsyncd/brainsyncd/internal/codemap/manifest"
	"github.com/brainsyncd/brainsyncd/internal/codemap/models"
	"github.com/brainsyncd/brainsyncd/internal/codemap/resolve"
	"github.com/brainsyncd/brainsyncd/internal/codemap/routes"
	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/parallel"
)

type builder struct {
	Map
	root     string
	cache    *cache
	triggers map[string][]flow.Trigger // by family

	listed    []string // every file that is not ignored
	entries   []entry  // by path, parallel to Files
	index     map[string]int
	manifests []*manifest.Manifest
	requires  map[[2]string]bool // folder and dependency
	resolver  *resolve.Resolver

	reading sync.Mutex
	configs map[string]string // the text of the config files that were read
}

// Build maps the project at root, reading only the files that changed since
// the last build with the same table. The table may be nil. The map is named
// after the folder.
func Build(ctx context.Context, root string, table Table) (_ *Map, err error) {
	folder, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	b := &builder{Map: Map{Name: filepath.Base(root)}, root: root, triggers: triggers(), configs: map[string]string{}}
	if b.cache, err = openCache(table); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, b.cache.flush()) }()
	defer syntax.Release()
	if err := b.scan(ctx); err != nil {
		return nil, err
	}
	b.index = make(map[string]int, len(b.entries))
	for i, e := range b.entries {
		b.index[e.path] = i
	}
	b.readManifests()
	if err := b.linkFiles(ctx); err != nil {
		return nil, err
	}
	b.setAsideFakes()
	next := b.cache.last
	next.Files = len(b.entries)
	if next.Served, err = b.serve(ctx); err != nil {
		return nil, err
	}
	slices.SortStableFunc(b.Problems, func(a, b Problem) int { return cmp.Compare(a.File, b.File) })
	if err := b.classify(ctx); err != nil {
		return nil, err
	}
	b.describeStack()
	for _, c := range digest.Commands(folder) {
		b.Commands = append(b.Commands, Command{c.Role, c.Line, c.File})
	}
	if sum := b.sum(next.Served); sum != next.Sum || next.Modified.IsZero() {
		next.Sum, next.Modified = sum, b.newest()
	}
	b.Modified = next.Modified
	built := b.Map // a copy, so that the builder can be collected
	if next.Sum == b.cache.last.Sum && maps.EqualFunc(next.Served, b.cache.last.Served, func(a, b served) bool { return a.Sum == b.Sum }) {
		return &built, nil
	}
	return &built, b.cache.save(next)
}

func triggers() map[string][]flow.Trigger {
	all, byFamily := models.Triggers(), map[string][]flow.Trigger{}
	for _, kit := range routes.Kits() {
		all = append(all, kit.Trigger)
	}
	for _, t := range all {
		byFamily[t.Family] = append(byFamily[t.Family], t)
	}
	return byFamily
}

// sum changes when the map does, and not when a file is merely touched.
func (b *builder) sum(results map[string]served) uint32 {
	data := fmt.Append(nil, b.Description, b.Version, b.Stack, b.Dependencies, b.Commands)
	for _, family := range slices.Sorted(maps.Keys(results)) {
		data = binary.LittleEndian.AppendUint64(data, results[family].ResultSum)
	}
	for _, e := range b.entries {
		data = binary.LittleEndian.AppendUint32(append(data, e.path...), e.sum)
	}
	return crc32.ChecksumIEEE(data)
}

func (b *builder) newest() (newest time.Time) {
	for _, e := range b.entries {
		if modified := time.Unix(0, e.info.modified); modified.After(newest) {
			newest = modified
		}
	}
	return newest.UTC().Truncate(time.Second)
}

// config gives the text of a listed file, or "".
func (b *builder) config(file string) string {
	b.reading.Lock()
	defer b.reading.Unlock()
	text, ok := b.configs[file]
	if !ok && b.isListed(file) {
		if info, regular := stampOf(b.root + "/" + file); regular {
			text, _ = b.read(&entry{path: file, info: info})
		}
		b.configs[file] = text
	}
	return text
}

func (b *builder) configsRead() []string {
	b.reading.Lock()
	defer b.reading.Unlock()
	return slices.Sorted(maps.Keys(b.configs))
}

func (b *builder) isListed(file string) bool {
	_, found := slices.BinarySearch(b.listed, file)
	return found
}

// linkFiles lists the files with their imports, both ways.
func (b *builder) linkFiles(ctx context.Context) error {
	sources := make([]resolve.File, 0, len(b.entries))
	for _, e := range b.entries {
		if e.language != nil {
			sources = append(sources, resolve.File{Path: e.path, Family: e.language.Family, Test: e.standing == testCode, File: e.facts})
		}
	}
	b.resolver = resolve.New(sources, b.listed, b.manifests, b.config)
	b.Files = make([]File, len(b.entries))
	err := parallel.Each(ctx, len(b.entries), maxWorkers, func(i int) {
		if e, f := &b.entries[i], &b.Files[i]; e.language != nil {
			f.Imports, f.External = b.resolver.Imports(e.path)
		}
	})
	b.resolver.DropIndexes()
	importers := make([]int, len(b.Files)) // counted first, as lists that grow waste a third
	for i := range b.Files {
		for _, imported := range b.Files[i].Imports {
			importers[b.index[imported]]++
		}
	}
	for i, e := range b.entries {
		f := &b.Files[i]
		f.Path, f.Purpose, f.Lines, f.Definitions = e.path, e.facts.Purpose, e.facts.Lines, e.facts.Definitions
		if e.facts.Problem != "" {
			b.Problems = append(b.Problems, Problem{e.path, e.facts.Problem})
		}
		if e.language == nil {
			continue
		}
		f.Language = e.language.Name
		for _, imported := range f.Imports {
			at := b.index[imported]
			other := &b.Files[at]
			other.ImportedBy = append(slices.Grow(other.ImportedBy, importers[at]-len(other.ImportedBy)), e.path)
		}
		b.count(e)
	}
	slices.Sort(b.Unparsed)
	slices.SortFunc(b.Languages, func(a, b Language) int { return cmp.Or(cmp.Compare(b.Lines, a.Lines), cmp.Compare(a.Name, b.Name)) })
	return err
}

func (b *builder) count(e entry) {
	i := slices.IndexFunc(b.Languages, func(l Language) bool { return l.Name == e.language.Name })
	if i < 0 {
		i, b.Languages = len(b.Languages), append(b.Languages, Language{Name: e.language.Name})
		if !e.language.Available() {
			b.Unparsed = append(b.Unparsed, e.language.Name)
		}
	}
	b.Languages[i].Files++
	b.Languages[i].Lines += e.facts.Lines
}

// setAsideFakes counts a Go package as test code if it is named like a fake and
// only tests import it. Go keeps what tests share in ordinary packages.
func (b *builder) setAsideFakes() {
	isFake := map[string]bool{} // by folder, once another imports it
	for i, e := range b.entries {
		dir := path.Dir(e.path)
		if !strings.HasSuffix(e.path, ".go") || !isFakeName(path.Base(dir)) {
			continue
		}
		for _, importer := range b.Files[i].ImportedBy {
			if soFar, seen := isFake[dir]; path.Dir(importer) != dir {
				isFake[dir] = (soFar || !seen) && b.entries[b.index[importer]].standing == testCode
			}
		}
	}
	for i := range b.entries {
		if e := &b.entries[i]; len(isFake) > 0 && isFake[path.Dir(e.path)] {
			e.standing, e.facts.Active, e.facts.HasSchema = testCode, false, false
		}
	}
}
