package activity_test

import (
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
	"github.com/brainsyncd/brainsyncd/internal/writer"
	"github.com/brainsyncd/brainsyncd/internal/writer/writertest"
)

func TestAMoveThatWasCutShortLosesAndDoublesNothing(t *testing.T) {
	const head, kept = "# Activity Log\r\n\r\n", "## [2026-05-03 10:00] lint | on the edge\r\n"
	const old = "## [2026-01-02] update | twice\r\n## [2026-01-02] update | twice\r\n## [2026-01-09 08:00:01] ingest | x\r\nits detail\r\n\r\n"
	v := vault.Vault{Root: testenv.Dir(t)}
	testenv.Write(t, v.Root, map[string]string{vault.ActivityLog: head + old + kept})
	w, _ := writertest.New(config.Paths{})
	for _, finishes := range []bool{false, true} {
		move, err := activity.PlanMove(v, time.Date(2026, 8, 1, 0, 0, 0, 0, time.UTC), w.Owned)
		if err != nil || move.Count != 3 {
			t.Fatal(move.Count, err)
		}
		if finishes {
			move.Archive = append(move.Archive, move.Trim...)
		}
		if _, err := w.Apply(t.Context(), move.Archive, writer.Options{By: writer.User}); err != nil {
			t.Fatal(err)
		}
	}
	archive := testenv.Read(t, v.Root, "_sessions/activity-log-2026-01.md")
	if strings.Count(archive, "twice") != 2 || strings.Count(archive, "| x\nits detail\n") != 1 {
		t.Errorf("the archive is\n%s", archive)
	}
	if log := testenv.Read(t, v.Root, vault.ActivityLog); log != head+kept {
		t.Errorf("the log is %q", log)
	}
}
