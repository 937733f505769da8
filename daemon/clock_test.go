package daemon

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

func (m *machine) expectBlock(heading, feature string) {
	m.Helper()
	m.await(m.dailyNote(), feature)
	if note := testenv.Read(m, m.dailyNote()); !strings.HasPrefix(note, heading) || strings.Count(note, "## ") != 1 {
		m.Errorf("want one block under %q, got\n%s", heading, note)
	}
	m.expectNoFault()
}

func TestWakingMakesNoNoteUntilThereIsWork(t *testing.T) {
	m := startMachine(t)
	root := m.addProject("app")
	m.rest()
	m.jump(3 * 24 * time.Hour)
	m.rest()
	if _, err := os.Stat(m.dailyNote()); err == nil {
		t.Fatalf("waking made the day's note:\n%s", testenv.Read(t, m.dailyNote()))
	}
	m.commit(root, "feat: add tide tables")
	m.expectBlock("## 09:", "tide tables")
}

func TestAClockThatWasYearsAheadLeavesNothingStuck(t *testing.T) {
	const years = 10 * 365 * 24 * time.Hour
	m := startMachine(t)
	root := m.addProject("app")
	m.jump(years)
	m.rest()
	m.jump(-years)
	m.commit(root, "feat: add tide tables")
	m.expectBlock("## 09:", "tide tables")
	m.await(filepath.Join(m.vault, "MEMORY.md"), "tide tables")
	m.await(filepath.Join(root, "CHANGELOG.md"), "tide tables")
	testenv.Eventually(t, "a backup that is not dated in the future", func() bool {
		backup, err := os.Stat(m.paths.Store() + ".backup")
		return err == nil && !backup.ModTime().After(m.now())
	})
}

func TestTheHourThatComesTwice(t *testing.T) {
	m := startMachine(t)
	zone, err := time.LoadLocation("America/New_York")
	m.check(err)
	m.zone.Store(zone)
	_, change := time.Date(m.now().Year()+1, time.July, 1, 0, 0, 0, 0, zone).ZoneBounds()
	m.jump(change.Sub(m.now()) - 10*time.Minute)
	root := m.addProject("app")
	m.commit(root, "feat: add tide tables")
	m.expectBlock("## 01:5", "tide tables")
	m.jump(20 * time.Minute)
	m.commit(root, "feat: add tide charts")
	m.expectBlock("## 01:1", "tide charts")
}
