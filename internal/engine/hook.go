package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript"
)

// lastRecords is how long after the hook an agent may still write to its transcript.
const lastRecords = 200 * time.Millisecond

// Ending tells the daemon that an agent's session is over.
type Ending struct {
	Project    string `json:"project"` // its id
	Transcript string `json:"transcript,omitempty"`
}

// AgentLeft is the operation of Engine.AgentLeft.
var AgentLeft = define("agent left", (*Engine).AgentLeft)

// AgentLeft reads a session's transcript to its end, and has the project
// synced. It reports progress at once, so that the caller need not wait.
func (e *Engine) AgentLeft(ctx context.Context, call Call, ending Ending) (None, error) {
	if e.host == nil {
		return None{}, errors.New("only the daemon follows sessions")
	}
	call.Progress(Progress{What: transcriptsStep})
	time.Sleep(lastRecords)
	defer e.host.SettleSoon(ending.Project)
	return None{}, e.readSession(ctx, ending.Transcript)
}

// readSession reads one session's transcript and those of its subagents. They
// need not lie in the folders that the daemon knows: a service does not get
// the shell's variables that move those.
func (e *Engine) readSession(ctx context.Context, file string) error {
	if !filepath.IsAbs(file) {
		return e.scanTranscripts(ctx, transcript.Options{Paths: e.paths, Sink: e.sink()})
	}
	up := func(levels int) string { return filepath.Join(file, strings.Repeat("../", levels)) }
	paths := e.paths
	// projects/SLUG/FILE, tmp/NAME/chats/FILE and sessions/YEAR/MONTH/DAY/FILE: at most one fits.
	paths.Claude, paths.Gemini, paths.Codex = up(3), up(4), up(5)
	only := []string{file, strings.TrimSuffix(file, filepath.Ext(file))}
	return e.scanTranscripts(ctx, transcript.Options{Paths: paths, Sink: e.sink(), Only: only})
}

// SpoolFolder holds a file for each session that ended with no daemon to tell.
// Its content is the path of the transcript.
func SpoolFolder(paths config.Paths, projectID string) string {
	return filepath.Join(HookFolder(paths, projectID), "spool")
}

// drainSpool reads the sessions that ended unheard. Their sync follows the
// quiet period like any other: just after a start, a vault may not be current.
func (j *job) drainSpool() error {
	dir := SpoolFolder(j.paths, j.project.ID)
	entries, _ := os.ReadDir(dir) // most projects have none
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		file, err := os.ReadFile(path)
		if err == nil {
			err = j.readSession(j.ctx, string(file))
		}
		if err == nil {
			err = os.Remove(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
