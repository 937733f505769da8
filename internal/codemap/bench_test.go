package codemap_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/store"
)

// benchmarkProject is the checkout that CODEMAP_BENCH names, or else copies of the projects in testdata.
func benchmarkProject(b *testing.B) string {
	if root := os.Getenv("CODEMAP_BENCH"); root != "" {
		return root
	}
	root := testenv.Dir(b)
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, archive := range archives {
		files, _ := readProject(b, archive)
		for i := range 20 {
			testenv.Write(b, filepath.Join(root, fmt.Sprint(i), filepath.Base(archive)), files)
		}
	}
	return root
}

func scratchTable(t testing.TB) codemap.Table {
	s, err := store.OpenScratch()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s.Table("map")
}

func BenchmarkCold(b *testing.B) {
	root, size := benchmarkProject(b), int64(0)
	for b.Loop() {
		files := build(b, root, scratchTable(b)).Files
		if size == 0 {
			for _, f := range files {
				if info, err := os.Stat(filepath.Join(root, f.Path)); err == nil {
					size += info.Size()
				}
			}
		}
	}
	b.SetBytes(size)
}

// BenchmarkOneChange has one source file read again, by touching it.
func BenchmarkOneChange(b *testing.B) {
	root, table := benchmarkProject(b), scratchTable(b)
	var changed string
	for _, f := range build(b, root, table).Files {
		if strings.HasSuffix(f.Path, ".go") || changed == "" {
			changed = filepath.Join(root, f.Path)
		}
	}
	when := time.Now().Add(-time.Hour)
	for b.Loop() {
		when = when.Add(time.Second)
		if err := os.Chtimes(changed, when, when); err != nil {
			b.Fatal(err)
		}
		if _, err := build(b, root, table).JSON(); err != nil {
			b.Fatal(err)
		}
	}
}
