package watch

import (
	"fmt"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// BenchmarkReady watches a repository of 100,000 files in 10,000 folders.
func BenchmarkReady(b *testing.B) {
	testenv.Home(b)
	files := map[string]string{}
	for i := range 100_000 {
		files[fmt.Sprintf("p%d/m%d/f%d.go", i/1000, i/10, i)] = ""
	}
	dir := testenv.Repo(b, files)
	for _, mode := range []Mode{Notified, Polling} {
		b.Run(string(mode), func(b *testing.B) {
			for b.Loop() {
				w := New(Options{Poll: mode == Polling})
				if _, err := w.Add(Project(dir, nil), func(Hint) {}); err != nil {
					b.Fatal(err)
				}
				w.Close()
			}
		})
	}
}
