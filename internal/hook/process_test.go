package hook_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/cli"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/rpc"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// asCommand, in the environment, makes the test binary be brainsyncd.
const asCommand = "TEST_AS_BRAINSYNCD"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" && !slices.Contains(os.Args, "-test.fuzzworker") {
		syscall.Exit(cli.Main(os.Args[1:])) // os.Exit would wait for the race detector
	}
	_ = os.Setenv(asCommand, "1")
	m.Run()
}

// daemonProcess runs a daemon that can be frozen.
func (w *world) daemonProcess(binary string) *os.Process {
	cmd := exec.Command(binary, "run")
	if err := cmd.Start(); err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	testenv.Eventually(w, "the daemon", func() bool {
		_, err := rpc.AskDaemon(w.Context(), w.paths, engine.Ping, engine.Call{}, engine.None{})
		return err == nil
	})
	return cmd.Process
}

func (w *world) pipe() (r, wr *os.File) {
	r, wr, err := os.Pipe()
	if err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() { _, _ = r.Close(), wr.Close() })
	return r, wr
}

// mishaps each spoil a run of the hook in one way.
func (w *world) mishaps() map[string]func(*exec.Cmd) {
	file := func(path string) func(*exec.Cmd) {
		return func(cmd *exec.Cmd) {
			stdin, err := os.Open(path)
			if err != nil {
				w.Fatal(err)
			}
			w.Cleanup(func() { _ = stdin.Close() })
			cmd.Stdin = stdin
		}
	}
	args := func(args ...string) func(*exec.Cmd) {
		return func(cmd *exec.Cmd) { cmd.Args = append(cmd.Args[:1], args...) }
	}
	env := func(variable string) func(*exec.Cmd) {
		return func(cmd *exec.Cmd) { cmd.Env = append(os.Environ(), variable) }
	}
	inputs := testenv.Dir(w)
	testenv.Write(w, inputs, map[string]string{
		"broken": `{"cwd":`, "deep": strings.Repeat(`{"a":`, 5e5) + "}", "huge": `{"a":"` + strings.Repeat("}", 40<<20) + `"}`,
	})
	return map[string]func(*exec.Cmd){
		"empty stdin":    file(os.DevNull),
		"endless stdin":  file("/dev/zero"),
		"folder stdin":   file(inputs),
		"broken stdin":   file(inputs + "/broken"),
		"deep stdin":     file(inputs + "/deep"),
		"huge stdin":     file(inputs + "/huge"),
		"open stdin":     func(cmd *exec.Cmd) { cmd.Stdin, _ = w.pipe() },
		"closed stdout":  func(cmd *exec.Cmd) { r, stdout := w.pipe(); _, cmd.Stdout = r.Close(), stdout },
		"unknown flag":   args("hook", "--frobnicate", "-x", "cursor", "more"),
		"flags first":    args("--frobnicate", "-C", "/nowhere", "hook", "--as-of", "never"),
		"no home":        env("HOME="),
		"home is a file": env("HOME=" + inputs + "/broken"),
	}
}

func TestNothingMakesTheHookFailOrComplain(t *testing.T) {
	w := newWorld(t)
	dir := w.add(w.repo(nil), "tidepool", false)
	for name, spoil := range w.mishaps() {
		var stderr strings.Builder
		cmd := exec.Command(os.Args[0], "hook", "claude")
		cmd.Stdin, cmd.Stderr = strings.NewReader(payload(dir, "SessionStart")), &stderr
		spoil(cmd)
		if err := cmd.Run(); err != nil || stderr.Len() > 0 {
			t.Errorf("%s: %v\n%s", name, err, &stderr)
		}
	}
	if _, err := os.Stat(w.paths.DaemonLock()); err == nil {
		t.Error("a daemon was started")
	}
}

func TestAFrozenDaemonDoesNotKeepTheBriefBack(t *testing.T) {
	w := newWorld(t)
	dir := w.add(w.repo(map[string]string{"TODO.md": "- [ ] Ship the guide\n"}), "tidepool", false)
	if err := w.daemonProcess(os.Args[0]).Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the saved brief", func() bool { // a busy machine may miss the deadline
		cmd := exec.Command(os.Args[0], "hook")
		cmd.Stdin = strings.NewReader(payload(dir, "SessionStart"))
		out, err := cmd.Output()
		return err == nil && strings.Contains(string(out), "Ship the guide") && strings.Contains(string(out), "not answering")
	})
	w.silent(w.send(dir, "SessionEnd"))
	if entries, _ := os.ReadDir(engine.SpoolFolder(w.paths, w.firstProject())); len(entries) != 1 {
		t.Errorf("%d sessions were spooled", len(entries))
	}
}

func TestADaemonInMidUpgradeCountsAsAbsent(t *testing.T) {
	w := newWorld(t)
	dir := w.add(w.repo(map[string]string{"TODO.md": "- [ ] Ship the guide\n"}), "tidepool", false)
	listener, err := rpc.Listen(w.paths.Socket())
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	for _, reply := range []string{"", "{}\n", `{"done":true,"error":{"message":"another version"}}`, `{"done":true,"result":7}`, "HTTP/1.1 400"} {
		go func() {
			if conn, err := listener.Accept(); err == nil {
				_, _ = conn.Write([]byte(reply))
				_ = conn.Close()
			}
		}()
		w.says(w.send(dir, "SessionStart"), "Ship the guide", "not answering")
	}
}

func TestADamagedBriefStillLeavesTheTime(t *testing.T) {
	w := newWorld(t)
	dir := w.add(w.repo(nil), "tidepool", false)
	testenv.Write(t, engine.HookFolder(w.paths, w.firstProject()), map[string]string{"brief.json": `{"lines":"of another version"}`, "fixes.json": "\x00"})
	w.says(w.send(dir, "SessionStart"), "Project: tidepool", "09:00", "!as of")
	w.silent(w.fail(dir))
}

// firstProject reads an id without the daemon.
func (w *world) firstProject() string {
	registry, err := project.LoadRegistry(w.paths.Registry())
	if err != nil {
		w.Fatal(err)
	}
	return registry.Registered[0].ID
}
