package signature

import (
	"testing"
	"unicode/utf8"
)

func TestOf(t *testing.T) {
	for line, want := range map[string]Signature{
		"(eval):1: command not found: docker":                          {"command not found: docker", MissingTool},
		"/bin/sh: 1: docker: not found":                                {"command not found: docker", MissingTool},
		"bash: line 12: docker: command not found":                     {"command not found: docker", MissingTool},
		"zsh:1: no matches found: app/[id]/page.tsx":                   {"no matches found: <pattern>", UnquotedGlob},
		"open /Users/kim/Library/Caches/a/0f: operation not permitted": {"open <path>: operation not permitted", Denied},
		"error: LOG_LEVEL is required":                                 {"LOG_LEVEL is required", MissingVariable},
		"Error: Cannot find module 'left-pad'":                         {"Cannot find module 'left-pad'", MissingModule},
		"curl: (6) Could not resolve host: db.acme.internal":           {"curl: (N) Could not resolve host: <host>", NoNetwork},
		"FileNotFoundError: [Errno 2] No such file or directory: 'a'":  {},
		"git@github.com: Permission denied (publickey).":               {"git@github.com: Permission denied (publickey).", LoggedOut},
		"CACError: Unknown option `--fast`":                            {"CACError: Unknown option '--fast'", WrongUsage},
		"exec_command failed for `sh -c 'a'`: SandboxDenied {":         {"SandboxDenied", Denied},
		"(eval):1: ===== not found":                                    {"== not found", LeadingEquals},
		"│ No such command 'info'.   │":                                {"No such command 'info'.", WrongUsage},
		"Diff in src/a.rs:3:":                                          {"Diff in <path>", Unformatted},
		"a_test.go:12: permission denied":                              {},
		"error[E0425]: cannot find value `x` in this scope":            {},
		"FAILED tests/test_a.py::test_b - assert 1 == 2":               {},
		"make: *** [test] Error 1":                                     {},
	} {
		if got, ok := Of(line); got != want || ok != (want.Text != "") {
			t.Errorf("%s: got %+v, want %+v", line, got, want)
		}
	}
}

func FuzzOf(f *testing.F) {
	for _, seed := range []string{"sh: 1: x: not found", "[a] [b] error", ": not found", "cannot find module '", "a.b("} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if s, _ := Of(line); !utf8.ValidString(s.Text) || utf8.RuneCountInString(s.Text) > 2*maxLength {
			t.Fatalf("%q gives %q", line, s.Text)
		}
	})
}
