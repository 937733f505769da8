package outcome

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// In these outputs, a » marks the lines that must be the Errors.
var failures = [][2]string{
	{"go test ./...", "ok  \ta\t0.1s\n»--- FAIL: TestX (0.00s)\n    x_test.go:9: got 1\nFAIL\nFAIL\tb\t0.1s"},
	{"go vet ./...", "# a\n»a.go:3:2: undefined: x\nb.go:4:2: undefined: x"},
	{"golangci-lint run", "»a.go:1:2: unchecked (errcheck)\n\terrors.New(\"permission denied\", x)\n\t^\nb.go:1:2: also (errcheck)\n»c.go:1:2: G304: path (gosec)\n3 issues:\n* errcheck: 2\n* gosec: 1"},
	{"cargo build", "»error[E0425]: cannot find value `x` in this scope\n --> src/main.rs:2:5\nerror: could not compile `a`"},
	{"cargo test", "test a ... ok\n»test b ... FAILED\ntest result: FAILED. 1 passed; 1 failed; 0 ignored"},
	{"pytest -q", "»FAILED t.py::test_a - assert 1 == 2\n1 failed, 3 passed in 0.1s"},
	{"pytest", "»E   ModuleNotFoundError: No module named 'yaml'\n=== 1 error in 0.1s ==="},
	{"python a.py", "Traceback (most recent call last):\n  File \"a.py\", line 1\n»KeyError: 'x'"},
	{"python -m unittest", "»FAILED (failures=1)"},
	{"ruff check .", "»F401 [*] `os` imported but unused\n --> a.py:1:8\n  |\nF401 [*] `re` imported but unused\n»E711 Comparison to `None`\nFound 3 errors."},
	{"ruff check .", "»a.py:1:8: F401 [*] `os` imported but unused\nFound 1 error."},
	{"mypy .", "»a.py:3: error: Incompatible types  [assignment]\na.py:3: note: See docs\nFound 1 error in 1 file"},
	{"npx tsc", "»src/a.ts(3,7): error TS2322: Type 'string' is not assignable."},
	{"npx jest", "PASS a.test.js\n»FAIL b.test.js\nTests:       1 failed, 4 passed, 5 total"},
	{"bun run test", "»(fail) adds [1ms]\n 3 pass\n 1 fail\nerror: script \"test\" exited with code 1"},
	{"npx vitest run", " Test Files  1 passed (1)\n      »Tests  2 failed | 4 passed (6)"},
	{"npx eslint .", "/p/a.js\n  »1:7  error  'a' is never used  no-unused-vars\n  2:7  error  'b' is never used  no-unused-vars\n  »3:1  warning  Unexpected any  @typescript-eslint/no-explicit-any\n✖ 3 problems (2 errors, 1 warning)"},
	{"npm run x", "»npm error Missing script: \"x\"\nnpm error To see a list of scripts, run:"},
	{"pnpm lint", "web:lint: »src/a.ts(1,1): error TS1005: ';' expected."},
	{"mvn test", "»[ERROR] /p/A.java:[3,5] cannot find symbol\n[INFO] BUILD FAILURE"},
	{"mvn test", "»Tests run: 4, Failures: 1, Errors: 0, Skipped: 0"},
	{"./gradlew test", "»> Task :app:test FAILED\nBUILD FAILED in 2s"},
	{"dotnet build", "»A.cs(3,5): error CS1002: ; expected\nBuild FAILED."},
	{"rubocop", "»a.rb:1:1: C: [Correctable] Style/StringLiterals: Prefer single quotes.\n1 file inspected, 1 offense detected"},
	{"rspec", "»3 examples, 1 failure"},
	{"make", "»a.c:1:5: error: expected ';'\nmake[1]: *** [a.o] Error 1"},
	{"make x", "»make: *** No rule to make target 'x'.  Stop."},
	{"docker ps", "»Cannot connect to the Docker daemon at unix:///var/run/docker.sock."},
	{"python a.py", "»zsh: command not found: python"},
	{"jq . a", "»/bin/bash: line 1: jq: command not found"},
	{"cat -A a", "»cat: illegal option -- A\nusage: cat [-belnstuv]"},
	{"curl -sS localhost:1", "»curl: (7) Failed to connect to localhost port 1"},
	{"git log nope", "»fatal: ambiguous argument 'nope'"},
	{"git push", "To r\n »! [rejected] main -> main (fetch first)\n»error: failed to push some refs"},
	{"go test ./...", "»open /cache/go-build/d1: operation not permitted\nFAIL\ta [setup failed]"},
}

func TestFailuresAreFoundBehindAPipe(t *testing.T) {
	for _, f := range failures {
		var want []string
		for line := range strings.SplitSeq(f[1], "\n") {
			if _, marked, ok := strings.Cut(line, "»"); ok {
				want = append(want, marked)
			}
		}
		output := strings.ReplaceAll(f[1], "»", "")
		coloured := "\x1b[31m" + strings.ReplaceAll(output, "\n", "\x1b[0m\r\n")
		for _, run := range []Run{
			{Command: f[0], Output: output, Exit: 1},
			{Command: f[0], Output: output, Exit: NoExit},
			{Command: f[0] + " 2>&1 | tail -20", Output: coloured},
		} {
			if got := Judge(run); got.Outcome != event.Failed || !slices.Equal(got.Errors, want) {
				t.Errorf("%s (exit %d): %s %q\nwant %q", run.Command, run.Exit, got.Outcome, got.Errors, want)
			}
		}
	}
}

func TestShowingAFailureIsNone(t *testing.T) {
	for _, f := range failures {
		output := "one\ntwo\nthree\nfour\n" + strings.ReplaceAll(f[1], "»", "")
		for _, command := range []string{
			"tail -50 ci.log | head", "grep -rh x . | sort", "git log -3 | head", "git diff; git status", "rg x | head",
			"docker logs db | tail", "gh run view 1 --log-failed | tail",
		} {
			if got := Judge(Run{Command: command, Output: output}); got.Outcome != event.Passed || got.Errors != nil {
				t.Errorf("%s showing %q: %+v", command, f[1], got)
			}
		}
	}
}

func TestMissingFileAmidLongOutput(t *testing.T) {
	text := strings.Repeat("cat: example: No such file or directory, says the manual\nerror: x\n", 5) + strings.Repeat("text\n", 500)
	got := Judge(Run{Command: "cd docs; cat a 'b|c' d | nl", Output: text + "cat: b|c: No such file or directory\n" + text})
	if got.Outcome != event.Failed || !slices.Equal(got.Missing, []string{"docs/b|c"}) {
		t.Errorf("%+v", got)
	}
}

func TestPasses(t *testing.T) {
	for _, run := range []Run{
		{Command: "go test -v | tail", Output: "=== RUN   TestX\nError: permission denied\n--- PASS: TestX\nok  \ta"},
		{Command: "cargo test | tail", Output: "warning: unused\ntest result: ok. 3 passed; 0 failed"},
		{Command: "npx eslint . | tail", Output: "  1:1  warning  Unexpected console  no-console\n✖ 1 problem (0 errors, 1 warning)"},
		{Command: "make | tail", Output: "a.c:1:5: warning: unused variable [-Wunused]\nmake: Nothing to be done for 'all'."},
		{Command: "mvn test | tail", Output: "[ERROR] logged by a test\nTests run: 4, Failures: 0, Errors: 0\n[INFO] BUILD SUCCESS"},
		{Command: "bun test | tail", Output: "error: logged by a test\n 3 pass\n 0 fail"},
		{Command: "golangci-lint run | tail", Output: "0 issues."},
		{Command: "ruff check --fix | tail", Output: "Found 2 errors (2 fixed, 0 remaining)."},
		{Command: "pytest | tail", Output: "3 passed, 1 xfailed in 0.1s"},
		{Command: "go build && grep -n err a.go | head", Output: "a.go:12: error: x"},
		{Command: "go build && git diff; ls", Output: "diff --git a/a b/a\n@@ -1 +1 @@\n FAIL x\n--- FAIL: old\n+FAIL"},
		{Command: "git add . && git commit -m x && git log -3; ls", Output: "commit 1\n\n    3 failed runs are retried"},
		{Command: "go test", Output: "FAIL is printed by a passing test"},
		{Command: "grep x a", Exit: 1},
		{Command: "go test 2>&1 | grep FAIL", Exit: 1},
		{Command: "git diff --exit-code", Output: "+error: x", Exit: 1},
		{Command: "ls x 2>&1 || echo none", Output: "ls: x: No such file or directory\nnone"},
		{Command: "yes | head -1", Output: "y", Exit: brokenPipe},
	} {
		if got := Judge(run); got.Outcome != event.Passed {
			t.Errorf("%s: %+v", run.Command, got)
		}
	}
}

func TestErrors(t *testing.T) {
	long := "a.go:1:1: " + strings.Repeat("é", 300) + " (wrapcheck)"
	for _, c := range []struct {
		run  Run
		want []string
	}{
		{Run{Command: "cargo clippy", Output: "error: unneeded `return` statement\n --> a.rs:2:5\n  = help: for further information visit " +
			"https://rust-lang.github.io/rust-clippy/master/index.html#needless_return\n  = note: `-D clippy::needless-return` implied by `-D warnings`\n" +
			"error: could not compile `a`"}, []string{"error: unneeded `return` statement (clippy::needless_return)"}},
		{Run{Command: "mise run lint | tail -2", Output: "[lint] * revive: 4\n[lint] ERROR task failed"}, []string{"4 found (revive)"}},
		{Run{Command: "lint", Output: long}, []string{long[:236] + "… (wrapcheck)"}},
		{Run{Command: "tool", Output: "Error: /app/a and /src/app/b with token=abc123def", Root: "/app"}, []string{"Error: a and /src/app/b with token=[REDACTED]"}},
		{Run{Command: "tool", Output: "one\nit went wrong\n\n"}, []string{"it went wrong"}},
		{Run{Command: "cat .env && false", Output: "A=1\nB=2\nC=3\nD=4\nE=5"}, nil},
		{Run{Command: "tool", Output: "1\n2\n3\n4\nCleaning up the workspace"}, nil},
		{Run{Command: "cat .env && false", Output: "A=1"}, nil},
		{Run{Command: "make && grep x a", Output: "make: *** [a] Error 1"}, []string{"make: *** [a] Error 1"}},
	} {
		c.run.Exit = 1
		if got := Judge(c.run); got.Outcome != event.Failed || !slices.Equal(got.Errors, c.want) {
			t.Errorf("%s: %+v\nwant %q", c.run.Command, got, c.want)
		}
	}
}

func FuzzJudge(f *testing.F) {
	for _, failure := range failures {
		f.Add(failure[0]+" | tail", strings.ReplaceAll(failure[1], "»", ""), 1)
	}
	f.Fuzz(func(t *testing.T, command, output string, exit int) {
		got := Judge(Run{Command: command, Output: output, Exit: exit})
		if got.Outcome == "" || len(got.Errors) > maxErrors || got.Errors != nil && got.Outcome != event.Failed ||
			!utf8.ValidString(strings.Join(got.Errors, "")) {
			t.Errorf("%+v", got)
		}
	})
}
