package digest

import (
	"os"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// folder reads a project's files without following a link out of it.
type folder struct{ root *os.Root }

// text is "" for a file that cannot be read: it is then evidence of nothing.
func (f folder) text(name string) string {
	data, _ := markdown.ReadBytesIn(f.root, name)
	return markdown.Decode(data)
}

func (f folder) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := f.root.Stat(name)
		return err == nil
	})
}
