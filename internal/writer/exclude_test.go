package writer

import (
	"strings"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// FuzzExclude adds a pattern to any exclude file, and takes it out again.
func FuzzExclude(f *testing.F) {
	f.Add("\ufeff*.log\r\n!keep")
	f.Add("a\n" + excludeBegin + "/b\n" + excludeEnd + "c")
	f.Fuzz(func(t *testing.T, text string) {
		dir := testenv.Dir(t)
		read := func(text string) *excludeFile {
			testenv.Write(t, dir, map[string]string{excludePath: text})
			e, err := readExclude(&repo{Repo: git.Repo{CommonDir: dir}})
			if err != nil {
				t.Fatal(err)
			}
			return e
		}
		e := read(text)
		e.patterns["/ours"] = true
		if e = read(e.render().data); !e.patterns["/ours"] {
			t.Fatalf("the pattern is not in %q", e.was.data)
		}
		if delete(e.patterns, "/ours"); !strings.Contains(text, "# brainsyncd") && e.render().data != text {
			t.Errorf("%q became %q", text, e.render().data)
		}
	})
}
