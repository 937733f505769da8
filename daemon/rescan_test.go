package daemon

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/memory"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

func TestARescanSyncsOnlyForANewDayOrAMissingOutput(t *testing.T) {
	m := startMachine(t)
	root := m.addProject("app")
	ask(m, engine.Note, root, engine.NoteRequest{Time: m.now(), Drafts: []notes.Draft{{Kind: notes.Fact, Text: "Tides come twice a day"}}})
	folder := filepath.Join(m.paths.Claude, "projects", memory.Slug(root), "memory")
	brain := filepath.Join(folder, "brain.md")
	m.await(brain, "# Brain")
	// Any sync rebuilds the memory's index, which no watch tells of.
	index := filepath.Join(folder, memory.IndexFile)
	m.await(index, "brain.md")
	rescanSyncs := func() bool {
		m.rest()
		m.check(os.RemoveAll(index))
		m.rescan <- syscall.SIGUSR1
		m.rest()
		_, err := os.Stat(index)
		return err == nil
	}
	// On a loaded machine, a hint from the last writes may still be under way.
	testenv.Eventually(t, "a rescan with no sync", func() bool { return !rescanSyncs() })

	for range 2 {
		m.check(os.Remove(brain))
		m.rescan <- syscall.SIGUSR1
		m.await(brain, "# Brain")
		testenv.Eventually(t, "a rescan with no sync, once brain.md is back", func() bool { return !rescanSyncs() })
	}
	m.check(os.Remove(filepath.Join(root, "STATUS.md")))
	m.await(filepath.Join(root, "STATUS.md"), "Add an export")
	testenv.Eventually(t, "a rescan with no sync, once STATUS.md is back", func() bool { return !rescanSyncs() })

	// A new day that comes with no jump of the clock, which would be a wake and sync anyway.
	_, offset := m.now().Zone()
	m.zone.Store(time.FixedZone("east", offset+16*3600))
	m.rescan <- syscall.SIGUSR1
	m.await(index, "brain.md")
}
