package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// TestFormat1StillOpens reads a data folder that testdata/make-store.sh made.
// If it fails, users' stores fail too: mend the code, not the archive.
func TestFormat1StillOpens(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.env = append(h.env, "TZ=UTC")
	h.check(exec.Command("tar", "-C", h.dir, "-xzf", "testdata/format1.tar.gz").Run())
	expect := func(output string, texts ...string) {
		t.Helper()
		for _, text := range texts {
			if !strings.Contains(output, text) {
				t.Errorf("%q is not in\n%s", text, output)
			}
		}
	}
	// The export's first line has its own version, and the second the project's place.
	records := strings.Split(testenv.Read(t, h.dir, "export.jsonl"), "\n")[2:]
	expect(h.run("export"), records...)
	for kind := range strings.FieldsSeq("prompt command edit miss plan tool commit branch change note custom session") {
		expect(h.run("log", "--json", "--kind", kind), `"kind":"`+kind+`"`)
	}
	expect(h.run("doctor"), "checksums hold")
	expect(h.run("search", "harbour"), "add tide tables")
	expect(h.run("note", "list"), "semi-diurnal: 潮汐", "Use SQLite")
	expect(h.run("skills"), "api-optimizer  dismissed")
	expect(h.run("undo", "--list", "--json"), "+name: api-optimizer", "Decided: Use SQLite")

	// It still knows which files are its own.
	h.run("note", "active", "Draw tide charts")
	expect(matching(h.app+"/STATUS.md"), "Draw tide charts")
	h.run("analyze")
	if s := h.status(); s.Faults != nil || s.Projects[0].Faults != nil || s.Projects[0].Held != nil {
		t.Errorf("status has a fault:\n%s", h.run("status"))
	}

	// The backup, with what came after it, is of this format too.
	h = newHome(t)
	h.check(exec.Command("tar", "-C", h.dir, "-xzf", "testdata/format1.tar.gz").Run())
	testenv.Write(t, h.data, map[string]string{"trace.db": ""})
	expect(h.run("export"), "semi-diurnal", "Use SQLite", `"state":"dismissed"`, "python3 report.py")
}
