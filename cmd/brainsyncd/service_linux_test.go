package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// noMounts is how testdata/systemd.sh says that it cannot isolate itself.
const noMounts = 77

func TestServiceUnderSystemd(t *testing.T) {
	if _, err := os.Stat("/lib/systemd/systemd"); err != nil {
		t.Skip("skipped: needs systemd")
	}
	testenv.Home(t)
	dir, err := os.MkdirTemp("", "systemd") // unlike t.TempDir, within reach of another user
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(
		os.WriteFile(filepath.Join(dir, "brainsyncd"), []byte(testenv.Read(t, self)), 0o755),
		os.WriteFile(filepath.Join(dir, "test.sh"), []byte(testenv.Read(t, "testdata/systemd.sh")), 0o644),
	)
	attributes := &syscall.SysProcAttr{}
	if os.Getuid() == 0 {
		const nobody = 65534
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		err = errors.Join(err, os.Chown(dir, nobody, nobody))
	}
	if err != nil {
		t.Fatal(err)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	isolated := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, "unshare", append([]string{"-Urmpfn", "--mount-proc", "--kill-child"}, args...)...)
		cmd.Dir, cmd.SysProcAttr = dir, attributes
		cmd.Env = []string{"PATH=" + dir + ":/usr/bin:/bin", "GORACE=atexit_sleep_ms=0"}
		return cmd.CombinedOutput()
	}
	if out, err := isolated("true"); err != nil {
		t.Skipf("skipped: needs user namespaces: %v: %s", err, out)
	}
	out, err := isolated("sh", "test.sh")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == noMounts {
		t.Skipf("skipped: needs to mount in a user namespace: %s", out)
	}
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
}
