package writer_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/writer"
	"github.com/brainsyncd/brainsyncd/store"
)

// BenchmarkNothingNew is a sync of 20 files, with a year or ten of daily notes on record.
func BenchmarkNothingNew(b *testing.B) {
	for _, days := range []int{365, 3650} {
		b.Run(fmt.Sprint(days, " days"), func(b *testing.B) {
			testenv.Home(b)
			paths, err := config.FindPaths()
			must(b, err)
			db, err := store.Open(filepath.Join(b.TempDir(), "trace.db"))
			must(b, err)
			defer db.Close()
			w, p, vault := writer.New(db.Table("writer"), paths), project.Project{ID: "p", Root: testenv.Repo(b, nil)}, testenv.Dir(b)
			var edits []writer.Edit
			for day := range days {
				edits = append(edits, writer.Edit{Target: writer.InVault(vault, fmt.Sprint(day, ".md")), Change: seeded(writer.Block("p", "text"), "")})
			}
			for file := range 10 {
				edits = append(edits, writer.Edit{Target: writer.InProject(p, fmt.Sprint(file, ".md")), Change: writer.File{Content: "text", Main: true}})
			}
			_, err = w.Apply(b.Context(), edits, user)
			must(b, err)
			for b.Loop() {
				report, err := w.Apply(b.Context(), edits[len(edits)-20:], user)
				must(b, err)
				equal(b, report.ID, 0)
			}
		})
	}
}
