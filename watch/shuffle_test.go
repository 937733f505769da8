package watch

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// However folders are made, moved and removed, each that remains ends up
// watched under its present name, and no other does.
func TestWatchesSurviveAnyShuffle(t *testing.T) {
	conform(t, func(t *testing.T, w *Watcher) {
		random := rand.New(rand.NewPCG(1, 2))
		dir := testenv.Dir(t)
		s := add(t, w, Root{Path: dir, MaxWait: quiet / 10}) // so that walks race with the changes
		add(t, w, Root{Path: filepath.Join(dir, "a")})
		pick := func() string {
			path := dir
			for range 1 + random.IntN(3) {
				path = filepath.Join(path, string(rune('a'+random.IntN(3))))
			}
			return path
		}
		for range 4 {
			for range 1500 {
				// Many of these fail, as there is nothing to move or it is in the way.
				switch random.IntN(5) {
				case 0:
					_ = os.RemoveAll(pick())
				case 1, 2:
					_ = os.Rename(pick(), pick())
				default:
					_ = os.MkdirAll(pick(), 0o755)
				}
			}
			s.drain()
			var probes []string
			s.must(fs.WalkDir(os.DirFS(dir), ".", func(rel string, entry fs.DirEntry, err error) error {
				if err == nil && entry.IsDir() {
					probes = append(probes, filepath.Join(rel, "probe"))
				}
				return err
			}))
			slices.Sort(probes)
			s.write(probes...)
			s.expectOnly(probes...)
		}
	})
}
