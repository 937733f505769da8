package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"github.com/brainsyncd/brainsyncd/deploy"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/rpc"
	"github.com/brainsyncd/brainsyncd/internal/version"
)

const (
	daemonPatience = 30 * time.Second // to come up or to go down
	pingPatience   = 3 * time.Second
	daemonRetry    = 20 * time.Millisecond
)

// serviceResult is what a service command did or, in a dry run, would do.
type serviceResult struct {
	Outcome string       `json:"outcome"` // such as "started" or "already_running"
	DryRun  bool         `json:"dry_run,omitempty"`
	PID     int          `json:"pid,omitempty"`
	Service *deploy.Plan `json:"service,omitempty"`

	text string
}

// serviceControl is the service, and the daemon behind the socket, which may
// instead be one that was started with `run`.
type serviceControl struct {
	*app
	ctx     context.Context
	service deploy.Service
}

func (a *app) serviceCommand(use, short, long string, act func(serviceControl) (serviceResult, error)) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Long: short + ".\n" + long, Example: "  brainsyncd " + use, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := act(serviceControl{a, cmd.Context(), deploy.New(a.paths)})
			if err != nil {
				return err
			}
			if result.DryRun = a.call.DryRun; a.json {
				return a.printJSON(result)
			}
			a.printf("%s", result.text)
			return nil
		},
	}
	a.dryRunFlag(cmd)
	return cmd
}

func (a *app) installCommand() *cobra.Command {
	return a.serviceCommand("install", "Start the daemon now and at every login",
		"It keeps this shell's PATH, time zone and folder variables: install again when they change.", serviceControl.install)
}

func (a *app) uninstallCommand() *cobra.Command {
	return a.serviceCommand("uninstall", "Stop the daemon and remove the service",
		"Your settings, the trace and the files written so far stay.", serviceControl.uninstall)
}

func (a *app) startCommand() *cobra.Command {
	return a.serviceCommand("start", "Start the installed service", "It returns once the daemon answers.", serviceControl.start)
}

func (a *app) stopCommand() *cobra.Command {
	return a.serviceCommand("stop", "Stop the daemon until `start` or the next login", "Commands keep working without it.", serviceControl.stop)
}

func (a *app) restartCommand() *cobra.Command {
	return a.serviceCommand("restart", "Stop the daemon and start the installed service", "It returns once the daemon answers.", serviceControl.restart)
}

func (c serviceControl) install() (serviceResult, error) {
	plan, err := c.service.Plan()
	if err != nil {
		return serviceResult{}, err
	}
	result := serviceResult{Outcome: "installed", Service: &plan, text: fmt.Sprintf("Installed %s, which runs %s.\n", c.fromHome(plan.File), c.fromHome(plan.Binary))}
	if !plan.Changes() {
		result.Outcome, result.text = "already_installed", "The service is already installed.\n"
	}
	if c.call.DryRun {
		if plan.Changes() {
			result.text = udiff.Unified(plan.File, plan.File, plan.Old, plan.New)
		}
		if plan.CopyFrom != "" {
			result.text += fmt.Sprintf("Would copy this program, which is in a temporary folder, to %s.\n", c.fromHome(plan.Binary))
		}
		return result, nil
	}
	if err := c.service.Install(plan); err != nil {
		return serviceResult{}, err
	}
	// A daemon in a terminal would make the service exit, and leave none once that terminal closes.
	if daemon := c.ping(); daemon == nil || daemon.Version != version.String() || !c.service.Running() {
		if err := c.stopAll(); err != nil {
			return serviceResult{}, err
		}
	}
	result.PID, err = c.startAndWait()
	result.text += fmt.Sprintf("The daemon runs as process %d and starts at every login.\n", result.PID)
	return result, err
}

func (c serviceControl) uninstall() (serviceResult, error) {
	if _, err := c.service.Inspect(); errors.Is(err, deploy.ErrNotInstalled) {
		result, err := c.stop()
		return serviceResult{Outcome: "already_uninstalled", text: "The service is not installed. " + result.text}, err
	}
	file := c.fromHome(c.service.File())
	if c.call.DryRun {
		return serviceResult{Outcome: "uninstalled", text: fmt.Sprintf("Would stop the daemon and remove %s.\n", file)}, nil
	}
	text := fmt.Sprintf("Stopped the daemon and removed %s.\nYour data stays in %s.\n", file, c.fromHome(c.paths.Data))
	return serviceResult{Outcome: "uninstalled", text: text}, errors.Join(c.service.Uninstall(), c.stopDaemon(), c.dropUnusedCopy())
}

func (c serviceControl) start() (serviceResult, error) {
	if daemon := c.ping(); daemon != nil {
		return serviceResult{Outcome: "already_running", PID: daemon.PID, text: fmt.Sprintf("The daemon is already running as process %d.\n", daemon.PID)}, nil
	}
	if _, err := c.service.Inspect(); err != nil || c.call.DryRun {
		return serviceResult{Outcome: "started", text: "Would start the daemon.\n"}, err
	}
	pid, err := c.startAndWait()
	return serviceResult{Outcome: "started", PID: pid, text: fmt.Sprintf("Started the daemon as process %d.\n", pid)}, err
}

func (c serviceControl) stop() (serviceResult, error) {
	_, err := c.askDaemon()
	switch {
	case errors.Is(err, rpc.ErrNoDaemon) && !c.service.Running():
		return serviceResult{Outcome: "already_stopped", text: "The daemon is not running.\n"}, nil
	case c.call.DryRun:
		return serviceResult{Outcome: "stopped", text: "Would stop the daemon.\n"}, nil
	default:
		return serviceResult{Outcome: "stopped", text: "Stopped the daemon.\n"}, c.stopAll()
	}
}

func (c serviceControl) restart() (serviceResult, error) {
	if _, err := c.service.Inspect(); err != nil || c.call.DryRun {
		return serviceResult{Outcome: "restarted", text: "Would restart the daemon.\n"}, err
	}
	if err := errors.Join(c.service.Stop(), c.stopDaemon()); err != nil {
		return serviceResult{}, err
	}
	pid, err := c.startAndWait()
	return serviceResult{Outcome: "restarted", PID: pid, text: fmt.Sprintf("Restarted the daemon as process %d.\n", pid)}, err
}

func (c serviceControl) askDaemon() (*engine.DaemonStatus, error) {
	ctx, cancel := context.WithTimeout(c.ctx, pingPatience)
	defer cancel()
	return rpc.AskDaemon(ctx, c.paths, engine.Ping, c.call, engine.None{})
}

// ping returns nil if no daemon answers.
func (c serviceControl) ping() *engine.DaemonStatus {
	daemon, _ := c.askDaemon()
	return daemon
}

// startAndWait asks the socket, since a manager calls a crashing service running.
func (c serviceControl) startAndWait() (pid int, err error) {
	if err := c.service.Start(); err != nil {
		return 0, err
	}
	for giveUp := time.Now().Add(daemonPatience); time.Now().Before(giveUp); time.Sleep(daemonRetry) {
		if daemon := c.ping(); daemon != nil {
			return daemon.PID, nil
		}
	}
	return 0, fmt.Errorf("the service was started, but no daemon answers; run `brainsyncd doctor`, or see %s and %s", c.paths.Log(), c.service.Logs())
}

func (c serviceControl) stopAll() error {
	if c.service.Running() {
		if err := c.service.Stop(); err != nil {
			return err
		}
	}
	return c.stopDaemon()
}

// stopDaemon ends whichever daemon answers, and waits until another could start.
func (c serviceControl) stopDaemon() error {
	ctx, cancel := context.WithTimeout(c.ctx, daemonPatience)
	defer cancel()
	if _, err := rpc.AskDaemon(ctx, c.paths, engine.Shutdown, c.call, engine.None{}); errors.Is(err, rpc.ErrNoDaemon) {
		return nil
	}
	lock := flock.New(c.paths.DaemonLock())
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, daemonRetry); err != nil {
		return fmt.Errorf("the daemon does not stop (%w); end the process that holds %s", err, c.paths.DaemonLock())
	}
	return nil
}
