package daemon

import (
	"os"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/version"
)

// ProjectsChanged implements engine.Host.
func (d *daemon) ProjectsChanged() { d.reload.send() }

// Activity implements engine.Host.
func (d *daemon) Activity(project string) { d.tell(project, news{}) }

// SettleSoon implements engine.Host.
func (d *daemon) SettleSoon(project string) { d.tell(project, news{settle: true}) }

// SettleAgain implements engine.Host.
func (d *daemon) SettleAgain(project string) { d.tell(project, news{stirred: true}) }

// Obstructed implements engine.Host.
func (d *daemon) Obstructed() { d.obstructed.send() }

// Stop implements engine.Host.
func (d *daemon) Stop() { d.stop() }

// Describe implements engine.Host.
func (d *daemon) Describe() engine.DaemonStatus {
	d.mu.Lock()
	defer d.mu.Unlock()
	status := engine.DaemonStatus{
		PID: os.Getpid(), Version: version.String(), Started: d.started, NextRun: d.nextRun, Watching: map[string]string{},
	}
	for id, loop := range d.loops {
		status.Watching[id] = loop.watching()
	}
	return status
}

func (d *daemon) tell(project string, n news) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if loop := d.loops[project]; loop != nil {
		loop.tell(n)
	}
}

func (d *daemon) tellAll(n news) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, loop := range d.loops {
		loop.tell(n)
	}
}
