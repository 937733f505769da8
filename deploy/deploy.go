// Package deploy installs the daemon as a per-user service: a systemd user unit
// on Linux, a launchd agent on macOS.
//
// kardianos/service places the file and drives the manager. The unit and the
// plist are our own, since its stock ones do not start at login.
package deploy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kardianos/service"

	"github.com/brainsyncd/brainsyncd/internal/config"
)

const name = "brainsyncd"

// ErrNotInstalled means that there is no service to act on.
var ErrNotInstalled = errors.New("the service is not installed; run `brainsyncd install`")

// Definition is what the service runs, and with which environment.
type Definition struct {
	Binary    string            `json:"binary"`
	Variables map[string]string `json:"variables"`
}

// Differs names a folder variable that the service has otherwise than this process, or is "".
func (d Definition) Differs() string {
	for _, name := range config.Variables {
		if d.Variables[name] != os.Getenv(name) {
			return name
		}
	}
	return ""
}

// manager is what differs between systemd and launchd.
type manager interface {
	file(home string) string
	render(d Definition, paths config.Paths) string
	parse(text string) Definition
	// option names the setting that hands kardianos/service our text.
	option() string
	// reach says why the manager cannot serve this user, if it cannot.
	reach(home string) error
	// enable makes sure that the file is started at login.
	enable(file string) error
	// logs says where a daemon that failed to start left its last words.
	logs(paths config.Paths) string
}

// Service is this user's service, installed or not.
type Service struct {
	paths   config.Paths
	manager manager
}

// New returns the service that serves the given folders.
func New(paths config.Paths) Service {
	if runtime.GOOS == "darwin" {
		return Service{paths, launchd{}}
	}
	return Service{paths, systemd{}}
}

// File is the unit or the plist.
func (s Service) File() string { return s.manager.file(s.paths.Home) }

// Logs says where to look if the daemon does not come up.
func (s Service) Logs() string { return s.manager.logs(s.paths) }

// Inspect reads the installed definition, or returns ErrNotInstalled. It starts no process.
func (s Service) Inspect() (Definition, error) {
	text, err := os.ReadFile(s.File())
	if errors.Is(err, fs.ErrNotExist) {
		return Definition{}, ErrNotInstalled
	}
	return s.manager.parse(string(text)), err
}

// Plan is what Install would do.
type Plan struct {
	Definition
	File     string `json:"file"`
	CopyFrom string `json:"copy_from,omitempty"` // set if Binary is to be copied from a temporary place
	Old, New string `json:"-"`                   // the file's text
}

// Changes reports whether a running service would have to be restarted.
func (p Plan) Changes() bool { return p.Old != p.New || p.CopyFrom != "" }

// Plan works out the service for this program and this environment.
func (s Service) Plan() (Plan, error) {
	plan := Plan{File: s.File(), Definition: Definition{Variables: environment(s.paths.Home)}}
	old, err := os.ReadFile(plan.File)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Plan{}, err
	}
	binary, err := LastingBinary(s.paths)
	if err != nil {
		return Plan{}, err
	}
	plan.Binary, plan.CopyFrom = binary.Path, binary.CopyFrom
	plan.Old, plan.New = string(old), s.manager.render(plan.Definition, s.paths)
	return plan, nil
}

// recorded names what a service does not inherit but must share with the
// user's shell. TZ decides which day's note is written.
func recorded() []string { return append([]string{"PATH", "TZ"}, config.Variables...) }

func environment(home string) map[string]string {
	variables := map[string]string{"HOME": home}
	for _, name := range recorded() {
		if value := os.Getenv(name); value != "" {
			variables[name] = value
		}
	}
	var path []string
	for _, dir := range filepath.SplitList(variables["PATH"]) {
		if filepath.IsAbs(dir) && !slices.Contains(path, dir) {
			path = append(path, dir)
		}
	}
	if variables["PATH"] = strings.Join(path, ":"); len(path) == 0 {
		delete(variables, "PATH")
	}
	return variables
}

// Install carries out a plan, and may be repeated. If the plan changes anything
// it leaves the service stopped, so call Start next.
func (s Service) Install(plan Plan) error {
	control, err := s.control(plan.New)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.paths.Data, 0o700); err != nil {
		return err
	}
	if err := (Binary{plan.Binary, plan.CopyFrom}).Place(); err != nil {
		return err
	}
	if plan.Changes() && plan.Old != "" {
		if err := stop(control); err != nil {
			return err
		}
	}
	if plan.Old == plan.New {
		return s.manager.enable(plan.File)
	}
	// The library refuses to replace a file, even an empty one.
	if err := os.Remove(plan.File); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err = control.Install(); err == nil {
		return nil
	}
	// Its errors hold no more than an exit status, so ask again ourselves.
	if written, _ := os.ReadFile(plan.File); string(written) == plan.New {
		if err = s.manager.enable(plan.File); err == nil {
			return nil
		}
	}
	return errors.Join(fmt.Errorf("cannot install %s: %w", plan.File, err), restore(plan))
}

func restore(plan Plan) error {
	if plan.Old != "" {
		return os.WriteFile(plan.File, []byte(plan.Old), 0o644)
	}
	return os.RemoveAll(plan.File)
}

// Uninstall stops the service and removes its file. A copy of the binary stays,
// since the agents' hooks may run it too.
func (s Service) Uninstall() error {
	control, err := s.installed()
	if err != nil {
		return err
	}
	if err := stop(control); err != nil {
		return err
	}
	if err := control.Uninstall(); err != nil {
		return fmt.Errorf("cannot remove %s: %w", s.File(), err)
	}
	return nil
}

// Start starts the service unless it runs. The daemon may not answer yet.
func (s Service) Start() error {
	control, err := s.installed()
	if err != nil || running(control) {
		return err
	}
	_ = control.Stop() // launchd will not load a job twice, and keeps one whose process has ended
	if err := control.Start(); err != nil {
		return fmt.Errorf("cannot start the service: %w; see %s", err, s.Logs())
	}
	return nil
}

// Stop stops the service until Start or the next login.
func (s Service) Stop() error {
	control, err := s.installed()
	if err != nil {
		return err
	}
	return stop(control)
}

// Running reports whether the manager has the daemon running, or is about to.
func (s Service) Running() bool {
	control, err := s.installed()
	return err == nil && running(control)
}

func running(control service.Service) bool {
	status, err := control.Status()
	return err == nil && status == service.StatusRunning
}

// stop takes no offence at a manager that had nothing to stop.
func stop(control service.Service) error {
	if err := control.Stop(); err != nil && running(control) {
		return fmt.Errorf("cannot stop the service: %w", err)
	}
	return nil
}

func (s Service) installed() (service.Service, error) {
	if _, err := s.Inspect(); err != nil {
		return nil, err
	}
	return s.control("")
}

func (s Service) control(text string) (service.Service, error) {
	if err := s.manager.reach(s.paths.Home); err != nil {
		return nil, err
	}
	return service.New(nil, &service.Config{Name: name, Option: service.KeyValue{"UserService": true, s.manager.option(): text}})
}
