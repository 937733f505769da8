package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// maxFaultMessages bounds what one step can put in status.
const maxFaultMessages = 5

// Fault is something that went wrong when a step last ran.
type Fault struct {
	Step     string    `json:"step"`
	Messages []string  `json:"messages"`
	Since    time.Time `json:"since,omitzero"`
}

// setFaults records how a step went. It stores and logs only a change, so a
// lasting fault costs nothing. The zero project stands for the daemon as a whole.
func (e *Engine) setFaults(p project.Project, step string, causes []string) {
	if e.host != nil && slices.ContainsFunc(causes, isObstruction) {
		e.host.Obstructed()
	}
	var messages []string
	for _, cause := range causes[:min(len(causes), maxFaultMessages)] {
		messages = append(messages, redact.String(cause))
	}
	if more := len(causes) - len(messages); more > 0 {
		messages = append(messages, fmt.Sprintf("and %d more", more))
	}
	table, key := e.store.Table(faultsTable), p.ID+"/"+step
	var known Fault
	_, err := table.Load(key, &known)
	switch {
	case err == nil && slices.Equal(known.Messages, messages):
		return
	case messages == nil:
		e.log.Info("recovered", "project", p.Name, "step", step)
		err = table.Write(map[string][]byte{key: nil})
	default:
		e.log.Warn("fault", "project", p.Name, "step", step, "cause", strings.Join(messages, "; "))
		err = table.Save(key, Fault{step, messages, e.clock()})
	}
	if err != nil {
		e.log.Error("cannot store a fault", "cause", err)
	}
}

// isObstruction reports whether a fault lies with a disk, and so may end with no file changing.
func isObstruction(cause string) bool {
	return strings.Contains(cause, writer.Evicted.Explain()) || slices.ContainsFunc([]syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS, syscall.EIO, syscall.EDEADLK}, func(errno syscall.Errno) bool {
		return strings.Contains(cause, errno.Error())
	})
}

// faults lists the standing faults of a project, or for "" of the daemon as a whole.
func (e *Engine) faults(projectID string) ([]Fault, error) {
	var faults []Fault
	err := e.store.Table(faultsTable).Each(projectID+"/", func(_ string, value []byte) bool {
		var fault Fault
		if json.Unmarshal(value, &fault) == nil {
			faults = append(faults, fault)
		}
		return true
	})
	return faults, err
}
