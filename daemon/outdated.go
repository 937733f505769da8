package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// ErrOutdated means that the daemon stopped so that StartAfresh can replace it.
var ErrOutdated = errors.New("this process is out of date")

// zoneFile is the system's time zone, which Go reads only once.
const zoneFile = "/etc/localtime"

// foundations are the files that a process cannot read again.
type foundations struct {
	program      string
	binary, zone os.FileInfo
}

// programPath keeps the symlink by which we were started, if any: a package
// manager upgrades by pointing it elsewhere.
func programPath() string {
	path, _ := exec.LookPath(os.Args[0])
	return path
}

func readFoundations() foundations {
	f := foundations{program: programPath()}
	f.binary, _ = os.Stat(f.program)
	f.zone, _ = os.Stat(zoneFile)
	return f
}

func (f foundations) check(ctx context.Context) error {
	if replaced(f.zone, zoneFile) {
		return fmt.Errorf("%w: the time zone changed", ErrOutdated)
	}
	if !replaced(f.binary, f.program) {
		return nil
	}
	// A binary that is still being copied, or is broken, must not end a working daemon.
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if works := exec.CommandContext(ctx, f.program, "--version").Run() == nil; works {
		return fmt.Errorf("%w: %s was replaced", ErrOutdated, f.program)
	}
	return nil
}

func replaced(was os.FileInfo, path string) bool {
	is, err := os.Stat(path)
	return was != nil && err == nil && (!os.SameFile(was, is) || !was.ModTime().Equal(is.ModTime()))
}

// StartAfresh replaces this process with a new daemon under the same process
// id, so a service manager sees no stop. It returns only on failure.
func StartAfresh() error {
	if err := os.Setenv(afreshVariable, "1"); err != nil {
		return err
	}
	return syscall.Exec(programPath(), []string{os.Args[0], "run"}, os.Environ())
}
