package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/rpc"
)

// home is a scratch user, who works in the project at root.
type home struct {
	binary string
	paths  config.Paths
	root   string
}

// newHome makes a user with a small repository that is not yet registered.
func (b *bench) newHome(name string) *home {
	dir := filepath.Join(b.dir, name)
	check(os.Setenv("HOME", dir))
	h := &home{b.binary, must(config.FindPaths()), filepath.Join(dir, "app")}
	check(os.Setenv("HOME", b.dir))
	makeRepo(h.root, smallRepo)
	return h
}

func (h *home) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = h.root, append(os.Environ(), "HOME="+h.paths.Home)
	return cmd
}

// do runs brainsyncd, and returns what it prints.
func (h *home) do(args ...string) string { return output(h.command(h.binary, args...)) }

// task is a run of brainsyncd.
func (h *home) task(args ...string) task { return h.taskOf(h.binary, args...) }

func (h *home) taskOf(program string, args ...string) task {
	return func() cost { return spend(h.command(program, args...)) }
}

func (h *home) useVault() { h.do("vault", "init", filepath.Join(h.paths.Home, "vault")) }

// startDaemon returns once the daemon watches every project.
func (h *home) startDaemon() process {
	daemon := startProcess(h.command(h.binary, "run"))
	err := attempt(func() {
		waitFor("the daemon to watch", func() bool {
			daemon.memory("VmRSS") // fails if it has ended
			status, err := rpc.AskDaemon(context.Background(), h.paths, engine.Status, engine.Call{}, engine.None{})
			return err == nil && !slices.ContainsFunc(status.Projects, func(p engine.ProjectStatus) bool { return p.Watching == "" })
		})
	})
	if err != nil {
		daemon.stop()
	}
	check(err)
	return daemon
}

const down, up = "daemon down", "daemon up"

// downAndUp measures without the daemon, and then beside one at rest.
func (h *home) downAndUp(measure func(state string)) {
	measure(down)
	daemon := h.startDaemon()
	defer daemon.stop()
	daemon.settle()
	measure(up)
}

// inProcess hands an engine to use, and the id of the first project.
func (h *home) inProcess(use func(e *engine.Engine, project string)) {
	e := must(engine.Open(engine.Options{Paths: h.paths}))
	defer e.Close()
	use(e, must(e.Projects())[0].ID)
}

// filesChangedBy counts the files in the home that work creates or writes to.
func (h *home) filesChangedBy(work func()) figure {
	stamps := func() map[string]bool {
		all := map[string]bool{}
		check(filepath.WalkDir(h.paths.Home, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				all[fmt.Sprint(path, must(entry.Info()).ModTime())] = true
			}
			return err
		}))
		return all
	}
	before, changed := stamps(), figure{unit: "files"}
	work()
	for stamp := range stamps() {
		if !before[stamp] {
			changed.value++
		}
	}
	return changed
}
