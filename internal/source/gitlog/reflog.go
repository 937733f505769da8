package gitlog

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/git"
)

const (
	maxSwitches  = 1000 // per checkout and read
	switchPrefix = "checkout: moving from "
)

// readSwitches returns the branch switches in the reflog of head that came
// after the event with the id last, newest first.
func readSwitches(ctx context.Context, root, head, last string) ([]event.Event, error) {
	out, err := git.Run(ctx, root, "log", "--walk-reflogs", "--ignore-missing", "--encoding=UTF-8", "--date=unix", "--format=%gd %H %gs",
		"--fixed-strings", "--grep-reflog="+switchPrefix, "--max-count="+strconv.Itoa(maxSwitches), head, "--")
	if err != nil {
		return nil, err
	}
	var switches []event.Event
	for line := range strings.Lines(string(out)) {
		e, ok := parseSwitch(line)
		if !ok {
			continue
		}
		if e.ID == last {
			break
		}
		switches = append(switches, e)
	}
	return switches, nil
}

// parseSwitch reads "HEAD@{1700000000} <hash> checkout: moving from a to b".
func parseSwitch(line string) (event.Event, bool) {
	_, entry, _ := strings.Cut(strings.TrimSpace(line), "@{")
	stamp, _, _ := strings.Cut(entry, "}")
	_, move, _ := strings.Cut(entry, switchPrefix)
	from, to, ok := strings.Cut(move, " to ")
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	if !ok || err != nil || from == to || to == "HEAD" {
		return event.Event{}, false
	}
	sum := sha256.Sum256([]byte(entry))
	return event.Event{
		ID: fmt.Sprintf("switch-%x", sum[:12]), Time: time.Unix(seconds, 0), Source: event.Git, Kind: event.Branch,
		Summary: clean(to, maxSubject), Detail: clean(from, maxSubject),
	}, true
}
