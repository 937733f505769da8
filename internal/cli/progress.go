package cli

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/brainsyncd/brainsyncd/internal/engine"
)

// progress is one line on a terminal's stderr, drawn only once a read proves long.
type progress struct {
	due   time.Time
	drawn bool
}

func newProgress() *progress { return &progress{due: time.Now().Add(300 * time.Millisecond)} }

func (p *progress) show(state engine.Progress) {
	if time.Now().Before(p.due) || state.Total < 1e6 {
		return
	}
	line := fmt.Sprintf("Reading %s: %d%% of %d MB", state.What, 100*state.Done/state.Total, state.Total/1e6)
	if term.IsTerminal(int(os.Stderr.Fd())) {
		fmt.Fprintf(os.Stderr, "\r%s\x1b[K", line)
		p.due, p.drawn = time.Now().Add(100*time.Millisecond), true
	} else {
		fmt.Fprintln(os.Stderr, line)
		p.due = time.Now().Add(5 * time.Second)
	}
}

func (p *progress) clear() {
	if p.drawn {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}
