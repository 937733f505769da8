// Package testenv gives tests a scratch home, real git repositories and the
// shared sample data.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Dir returns a temporary folder with its symlinks resolved.
func Dir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Home points HOME at an empty folder, and unsets every variable that could
// lead to the real one.
func Home(t testing.TB) string {
	t.Helper()
	home := Dir(t)
	t.Setenv("HOME", home)
	for _, name := range []string{
		"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR",
		"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME",
	} {
		t.Setenv(name, "") // so that the test restores it
		_ = os.Unsetenv(name)
	}
	return home
}

// GitEnv keeps git from the machine's settings and gives it an identity.
var GitEnv = []string{
	"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
	"GIT_AUTHOR_NAME=dev", "GIT_AUTHOR_EMAIL=dev@example.com",
	"GIT_COMMITTER_NAME=dev", "GIT_COMMITTER_EMAIL=dev@example.com",
}

// Git runs git in dir and returns its trimmed output.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-C", dir}, args...)...)
	cmd.Env = append(os.Environ(), GitEnv...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// Repo makes a repository on branch main with one commit that holds files.
func Repo(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := Dir(t)
	Git(t, dir, "init", "-q", "-b", "main")
	Commit(t, dir, "Start", files)
	return dir
}

// Commit writes files and commits everything.
func Commit(t testing.TB, dir, message string, files map[string]string) {
	t.Helper()
	Write(t, dir, files)
	Git(t, dir, "add", "-A")
	Git(t, dir, "commit", "-q", "--allow-empty", "-m", message)
}

// Write creates files, given by slash-separated paths, below dir.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// Read returns the content of the file at the joined path.
func Read(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// Shared returns a path below the sample data, and skips the test where that
// data is absent.
func Shared(t testing.TB, path ...string) string {
	t.Helper()
	data := SharedData()
	if data == "" {
		t.Skip("skipped: needs the sample data in ../shared/data")
	}
	return filepath.Join(data, filepath.Join(path...))
}

// SharedData returns ../shared/data, beside the checkout, or "" if it is absent.
func SharedData() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	data := filepath.Join(dir, "..", "shared", "data")
	if _, err := os.Stat(data); err != nil {
		return ""
	}
	return data
}

// Eventually waits until holds returns true, and fails the test if it never does:
// after a minute, or a fifth of what is left of -timeout if that is longer.
func Eventually(t interface{ Fatalf(string, ...any) }, what string, holds func() bool) {
	patience := time.Minute
	if test, ok := t.(interface{ Deadline() (time.Time, bool) }); ok {
		deadline, _ := test.Deadline()
		patience = max(patience, time.Until(deadline)/5)
	}
	for giveUp := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
