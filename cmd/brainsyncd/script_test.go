package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0") // else every command run under the race detector takes a second
	testscript.Main(m, map[string]func(){"brainsyncd": main})
}

// TestScripts runs the real command through the scripts in testdata/script.
// Each has $WORK/home for its HOME, and $DATA for the sample data.
func TestScripts(t *testing.T) {
	data := testenv.SharedData()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Vars = append(env.Vars, testenv.GitEnv...)
			env.Vars = append(env.Vars, "HOME="+home, "TZ=UTC", "DATA="+data)
			return os.MkdirAll(home, 0o755)
		},
		Condition: func(name string) (bool, error) {
			if name != "data" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return data != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"repo": repo, "replay": replay, "await": await, "exits": exits, "fingerprint": fingerprint,
		},
	})
}

// repo DIR makes DIR a repository with one commit of all that it holds.
func repo(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(dir, 0o755))
	ts.Check(ts.Exec("git", "-C", dir, "init", "-q", "-b", "main"))
	ts.Check(ts.Exec("git", "-C", dir, "add", "-A"))
	ts.Check(ts.Exec("git", "-C", dir, "commit", "-q", "--allow-empty", "-m", "Start"))
}

// replay DIR gives the project in DIR the sample Claude Code history.
func replay(ts *testscript.TestScript, _ bool, args []string) {
	history := filepath.Join(ts.Getenv("DATA"), "transcripts", "history")
	ts.Check(testenv.ReplayHistory(history, filepath.Join(ts.Getenv("HOME"), ".claude"), ts.MkAbs(args[0])))
}

// [!] await PATTERN COMMAND... repeats a command until its output matches, or no longer does.
func await(ts *testscript.TestScript, negate bool, args []string) {
	pattern := regexp.MustCompile("(?m)" + args[0])
	testenv.Eventually(ts, strings.Join(args, " "), func() bool {
		return ts.Exec(args[1], args[2:]...) == nil && pattern.MatchString(ts.ReadFile("stdout")) != negate
	})
}

// exits STATUS COMMAND... runs a command that must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// fingerprint FILE PATH... lists in FILE the time and hash of every file below
// the paths, so that cmp of two such lists shows any write between them.
func fingerprint(ts *testscript.TestScript, _ bool, args []string) {
	var list strings.Builder
	for _, top := range args[1:] {
		ts.Check(filepath.WalkDir(ts.MkAbs(top), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			info, err := entry.Info()
			if err != nil {
				return err
			}
			content, err := os.ReadFile(path)
			fmt.Fprintf(&list, "%s %d %x\n", path, info.ModTime().UnixNano(), sha256.Sum256(content))
			return err
		}))
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(list.String()), 0o644))
}
