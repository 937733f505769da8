package synapse

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/synapse/detect"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/signature"
)

func TestFixes(t *testing.T) {
	escalated := ran("npm ci")
	escalated.Escalated = true
	for _, c := range []struct {
		session []event.Event
		want    string // the advice at home, made general where it may travel; "" if there must be none
	}{
		{[]event.Event{failed("python tools/gen.py", "zsh:1: command not found: python"), ran("python3 tools/gen.py")}, "Use `python3` in place of `python`."},
		{[]event.Event{failed("pytest -q", "E   ModuleNotFoundError: No module named 'yaml'"), ran("ls"), ran("uv run pytest -q")}, "Use `uv run pytest` in place of `pytest`."},
		{[]event.Event{failed("go test ./...", "open /home/kim/.cache/go-build/1f: operation not permitted"), ran("GOCACHE=/home/kim/c go test ./...")}, "Set `GOCACHE=<path>`."},
		{[]event.Event{failed("npm install", "npm error ERESOLVE unable to resolve dependency tree"), ran("npm install --legacy-peer-deps")}, "Pass `--legacy-peer-deps`."},
		{[]event.Event{failed("pytest --timeout=9", "pytest: error: unrecognized arguments: --timeout=9"), ran("pytest")}, "Leave out `--timeout`."},
		{[]event.Event{failed("npm test", `npm error Missing script: "test"`), ran("npm run test:unit")}, "Use `npm run test:unit` in place of `npm test`."},
		{[]event.Event{failed("npm test", "sh: 1: jest: not found"), ran("npm install"), ran("npm test")}, "Run `npm install` first."},
		{[]event.Event{failed("npm ci", "npm error getaddrinfo ENOTFOUND pkg.acme.internal"), escalated}, "It passes only outside the sandbox: ask for approval at the first try."},
		{[]event.Event{failed("npm ci", "EACCES: permission denied, mkdir '/usr/lib'"), ran("sudo npm ci")}, ""},
		{[]event.Event{failed("git commit -m x", "the hook rejected this commit"), ran("git commit -m x --no-verify")}, ""},
		{[]event.Event{failed("git commit -m x", "the hook rejected this commit"), ran("HUSKY=0 git commit -m x")}, ""},
		{[]event.Event{failed("make build", "cache is in a bad state"), ran("rm -rf .cache"), ran("make build -B")}, ""},
		{[]event.Event{failed("git commit -m x", "nothing to commit, working tree clean"), ran("git commit -m x --amend")}, ""},
		{[]event.Event{failed("./a.sh", "sh: 1: perl: not found"), ran("tmp=/tmp/a ./a.sh")}, ""},
		{[]event.Event{failed("cargo nextest run", "make: *** No rule to make target 'Makefile'."), ran("cargo test")}, ""},
		{[]event.Event{failed("cd web && npm test", "sh: 1: jest: not found"), ran("cd web && npm ci"), ran("cd web && npm test")}, "Run `cd web && npm ci` first."},
		{[]event.Event{failed("pytest", "the widget went astray"), edited("a.py"), ran("pytest --lf")}, ""},
		{[]event.Event{failed("go test", "--- FAIL: TestA (0.1s)", "a.go:3:1: undefined: x"), ran("go test -short")}, ""},
	} {
		a := new(story).daily(3, c.session...).analyze(t)
		var fix finding.Fix
		for _, s := range signature.All(c.session[0].Errors) {
			if i := slices.IndexFunc(a.Fixes, func(f finding.Fix) bool { return f.Signature == s.Text }); i >= 0 {
				fix = a.Fixes[i]
			}
		}
		if fix.Advice = cmp.Or(fix.Advice, a.LocalAdvice[fix.Signature]); fix.Advice != c.want {
			t.Errorf("%s: advice %q, want %q", c.session[0].Summary, fix.Advice, c.want)
		}
		if c.want != "" && len(failures(a)) != 1 {
			t.Errorf("%s: found %q", c.session[0].Summary, keys(a))
		}
		if all, _ := json.Marshal(a); strings.Contains(string(all), "kim") || strings.Contains(string(all), "acme") || strings.Contains(string(all), "sudo") {
			t.Errorf("leak in %s", all)
		}
	}
}

func TestOneLuckyRetryIsNoFix(t *testing.T) {
	const usage = "unknown flag: --since"
	for _, session := range [][]event.Event{
		{failed("cargo test", "Connection refused (os error 61)"), ran("RUST_BACKTRACE=1 cargo test")},
		{failed("cargo test", "Connection refused (os error 61)"), ran("SEED=4 cargo test")},
		{failed("cargo test", "Connection refused (os error 61)"), ran("cargo test --lib")},
		{failed("./a.sh", "command not found: git"), ran("REPO=~/b ./a.sh")},
		{failed("python a.py", "No module named 'x'"), ran("/tmp/scratch/bin/python a.py")},
		{failed("pi a", "command not found: pi"), ran("$P a")},
		{failed("pytest", "No module named 'yaml'"), ran("pip install requests"), ran("pytest")},
		{failed("npx prettier a; python3 b.py", "No module named 'yaml'"), ran("npx -y prettier@3 a")},
		{failed("git log -60 --since=x", usage), ran("git log -30 --since=x")},
		{failed("tool list --since=x --wide", usage), ran("tool list --since=x --narrow")},
		{failed("tool list --since=x", usage), ran("tool list --help")},
		{failed("tool list --since=x", usage), ran("tool list")}, // the message has said so already
	} {
		if a := new(story).daily(1, session...).analyze(t); len(a.Fixes) > 0 {
			t.Errorf("%s: %+v %v", session[1].Summary, a.Fixes, a.LocalAdvice)
		}
	}
}

func TestAProjectsOwnNamesDoNotTravel(t *testing.T) {
	for _, session := range [][]event.Event{
		{failed("npm test", `npm error Missing script: "test"`), ran("npm run test:billing")},
		{failed("pytest", "No module named 'yaml'"), ran("make billing-install"), ran("pytest")},
		{failed("pytest", "Connection refused"), ran("BILLING_PORT=1 pytest")},
		{failed("pytest", "Connection refused"), ran("pytest --billing")},
		{failed("cargo test", "could not find `Cargo.toml` in `/a`"), ran("cd billing && cargo test")},
	} {
		a := new(story).daily(3, session...).analyze(t)
		if len(a.Fixes) != 1 || a.Fixes[0].Advice != "" || !strings.Contains(strings.ToLower(a.LocalAdvice[a.Fixes[0].Signature]), "billing") {
			t.Errorf("%s: %+v, at home %v", session[1].Summary, a.Fixes, a.LocalAdvice)
		}
		if shared := CrossProject([]ProjectFixes{{Fixes: a.Fixes}, {Fixes: a.Fixes}}); len(shared) > 0 {
			t.Errorf("shared: %+v", shared)
		}
	}
}

func TestAllThatTheSandboxStopsIsOneLesson(t *testing.T) {
	outside := func(line string) event.Event {
		e := ran(line)
		e.Escalated = true
		return e
	}
	a := new(story).daily(3, failed("gh pr create", "tls: failed to verify certificate"), outside("gh pr create"),
		failed("git add a", "fatal: Unable to create 'x': Operation not permitted"), outside("git add a"),
		failed("rm -r b", "rm: b: Read-only file system"), outside("rm -r b"), outside("go vet")).analyze(t)
	if f := find(t, a, "failure:sandbox"); !strings.HasPrefix(f.Action, "The sandbox stops `gh pr create` and `git add`.") || len(a.Fixes) != 2 || slices.Contains(keys(a), "approval") {
		t.Errorf("%s among %q", f.Action, keys(a))
	}
}

func TestWhatOnlyThePersonCanMendIsNoLesson(t *testing.T) {
	dead := failed("tracker pull", "Error: failed to pull: remote origin is unknown")
	a := new(story).daily(3, dead, failed("git push", "Permission denied (publickey)."), failed("make lint", "fatal: not a git repository")).analyze(t)
	found := failures(a)
	if len(found) != 2 || found[0].Form != finding.Recommendation || found[1].Form != finding.Recommendation {
		t.Errorf("got %+v", found)
	}
	if a := new(story).daily(3, dead).daily(5, ran("tracker pull")).analyze(t); len(a.Findings) > 0 {
		t.Errorf("a command that mostly works: %q", keys(a))
	}
}

func TestPastedTextIsNoRequest(t *testing.T) {
	filler := strings.Repeat("This line sets the scene for the work. ", 8)
	for _, prompt := range []string{
		filler + "Prefer narrow lookup goals. " + filler,
		"I don't see query results in the side panel",
		"Next time I run a review, the list should be empty",
	} {
		if a := new(story).daily(4, said(prompt)).analyze(t); slices.ContainsFunc(a.Findings, func(f finding.Finding) bool { return f.Form == finding.Lesson || len(f.Examples) == 0 }) {
			t.Errorf("%q: found %q", prompt, keys(a))
		}
	}
	a := new(story).daily(3, said("~/app main ❯ ./scripts/validate.sh\ndocs must avoid bare links\n2 checks went wrong")).analyze(t)
	if f := find(t, a, "request:run-ci-checks-locally"); !strings.HasSuffix(f.Action, "run `./scripts/validate.sh`.") || len(a.Findings) > 1 {
		t.Errorf("%s among %q", f.Action, keys(a))
	}
}

func TestAFormatCheckIsCuredByTheFormatter(t *testing.T) {
	a := new(story).daily(3, failed("npm run format:check", "[warn] Code style issues found in 3 files."), ran("npx prettier --write a.yml")).analyze(t)
	if f := find(t, a, "failure:code style issues found"); !strings.HasSuffix(f.Action, "Run `npx prettier --write <file>` before checking or committing.") {
		t.Error(f.Action)
	}
}

func TestAToolThatWasInstalledSinceIsNotMissing(t *testing.T) {
	s := new(story).daily(3, failed("rg x", "zsh: command not found: rg"))
	find(t, s.analyze(t), "failure:command not found: rg")
	if a := s.session(0, ran("rg y")).analyze(t); len(a.Findings) > 0 {
		t.Errorf("found %q", keys(a))
	}
}

func TestAFailureThatEditsCureIsOrdinary(t *testing.T) {
	a := new(story).daily(5, failed("pytest", "ModuleNotFoundError: No module named 'app.views'"), edited("app/views.py"), ran("pytest")).analyze(t)
	if found := failures(a); len(found) > 0 {
		t.Errorf("got %+v", found)
	}
}

func TestCrossProject(t *testing.T) {
	fixes := func(days int, folder string) []finding.Fix {
		return new(story).daily(days, failed("python "+folder+"/a.py", "bash: line 1: python: command not found"), ran("python3 "+folder+"/a.py")).analyze(t).Fixes
	}
	one, other := ProjectFixes{Fixes: fixes(2, "billing")}, ProjectFixes{Fixes: fixes(1, "blog")}
	want := Shared{finding.Fix{Signature: "command not found: python", Advice: "Use `python3` in place of `python`.", Times: 3, Sessions: 3, Days: 3}, 2}
	if got := CrossProject([]ProjectFixes{one, other}); len(got) != 1 || got[0] != want {
		t.Errorf("got %+v", got)
	}
	other.Private = true
	if got := CrossProject([]ProjectFixes{{Fixes: fixes(5, "billing")}, other}); len(got) > 0 {
		t.Errorf("a private project counts: %+v", got)
	}
}

func TestLintRules(t *testing.T) {
	for line, rule := range map[string]string{
		"a/b.go:3:9: Error return value of `f.Close` is not checked (errcheck)":            "errcheck",
		"4:7  error  'x' is assigned a value but never used  @typescript-eslint/no-unused": "@typescript-eslint/no-unused",
		"src/a.ts:1:2: (lint/correctness/noUnusedImports)":                                 "correctness/noUnusedImports",
		"a.py:1:8: F401 [*] `os` imported but unused":                                      "F401",
		"error: this `if` can be collapsed (clippy::collapsible_if)":                       "clippy::collapsible_if",
		"a.rb:2:1: C: [Correctable] Style/Documentation: Missing top-level comment.":       "Style/Documentation",
		"error: unnecessary qualification (unused_qualifications)":                         "unused_qualifications",
		"error: unused import: `a` (unused_imports)":                                       "",
		"a.py:1:1: E902 No such file or directory":                                         "",
		"a.py:3: error: Argument 1 has incompatible type  [arg-type]":                      "",
		"a.go:3:9: undefined: x (typecheck)":                                               "",
		"a.ts(1,2): error TS2304: Cannot find name 'x'.":                                   "",
	} {
		got := ""
		for _, f := range failures(new(story).daily(3, failed("make lint", line)).analyze(t)) {
			got += strings.Trim(f.Pitfalls[0].Problem, "`")
		}
		if got != rule {
			t.Errorf("%s: rule %q, want %q", line, got, rule)
		}
	}
}

func TestProseHasLintRulesToo(t *testing.T) {
	find(t, new(story).daily(3, failed("npx textlint a.md", "3:1  error  Too many commas  writing/max-comma")).analyze(t), "failure:lint-rules")
}

func TestWrongPaths(t *testing.T) {
	s := new(story)
	for day, helper := range []string{"helpers.py", "utils.py", "common.py"} {
		s.session(day, missed("ruff.yml"), missed("tests/"+helper), missed(fmt.Sprintf("src/routes/r%d.py", day)),
			missed(".env"), missed("/etc/app.conf"), missed("NOTES.md"), edited("NOTES.md"), ran("cat ruff.yaml"))
	}
	f := find(t, s.analyze(t, func(in *detect.Input) { in.Files = []string{"src/api/r0.py", "src/api/r1.py", "tests/conftest.py"} }), "wrong-path")
	want := "There is no `ruff.yml`. Use `ruff.yaml`. There is no `src/routes/`. Those files are in `src/api/`. " +
		"There is no `common.py` or `helpers.py` or `utils.py` in `tests/`. Its helpers are in `tests/conftest.py`."
	if f.Action != want {
		t.Errorf("got %s", f.Action)
	}
}

func TestAFileThatSharesOnlyAWordIsNotTheRightPath(t *testing.T) {
	a := new(story).daily(3, missed("cmd/app/commands/status.go"), missed("cmd/app/config.go"),
		missed("internal/a/b/status.go"), missed("cmd/app/cmd/app/main.go"), missed("web/cmd/web/a.go")).analyze(t, func(in *detect.Input) {
		in.Files = []string{"cmd/app/main.go", "internal/cli/commands.go", "internal/cli/status.go", "docs/config.md", "internal/config/config.go"}
	})
	for _, f := range a.Findings {
		if strings.Contains(f.Action, "internal") || strings.Contains(f.Action, "docs") {
			t.Error(f.Action)
		}
	}
}

func TestAThemeSaysWhatWasSeen(t *testing.T) {
	a := new(story).daily(3, said("update the docs"), edited("docs/api.md"), said("review the changes for races, leaks and missing timeouts")).
		analyze(t, func(in *detect.Input) { in.Files = []string{"README.md", "docs/api.md"} })
	if f := find(t, a, "request:update-docs-with-changes"); !strings.Contains(f.Action, "`docs/api.md`") || strings.Contains(f.Action, "README") {
		t.Error(f.Action)
	}
	if f := find(t, a, "request:review-branch-changes"); !strings.Contains(f.Action, "races, leaks and missing timeouts") {
		t.Error(f.Action)
	}
}

func TestRequests(t *testing.T) {
	for want, prompts := range map[string][]string{
		"request:npm+pnpm":                {"use pnpm, not npm", "The login page is blank after my merge. Also don't use npm here, we use pnpm. Thanks!", "pnpm instead of npm please"},
		"request:kommentar+schreib":       {"bitte keine Kommentare schreiben", "nie Kommentare schreiben!", "Gut. Aber keine Kommentare schreiben"},
		"request:wait-before-pushing":     {"fix it, but don't push yet", "why did you commit?", "Rename the flag. Do not commit."},
		"request:main+push":               {"never push to main", "again: never push to main!", "don't push to main, open a branch"},
		"request:add-tests-with-changes":  {"can we add a test for this?", "looks fine, but write some unit tests too", "you forgot the tests"},
		"request:address-review-feedback": {"address the PR comments", "I got this feedback: x may be nil", "see the review comments by the bot"},
		"":                                {"don't add tests for the parser", "the parser is not working", "why does the parser never stop?", "ok go ahead"},
	} {
		s := new(story)
		for day, prompt := range prompts {
			s.session(day, said(prompt))
		}
		if got := strings.Join(keys(s.analyze(t)), " "); !strings.HasPrefix(got, want) || strings.Contains(got, " ") || want == "" && got != "" {
			t.Errorf("%q: found %q, want %q", prompts, got, want)
		}
	}
}

func TestWhatZshBalksAtIsOneLesson(t *testing.T) {
	found := failures(new(story).daily(3, failed("ls a*", "zsh:1: no matches found: a*"), failed("echo ===", "zsh:1: == not found")).analyze(t))
	if len(found) != 1 || strings.Count(found[0].Action, "Quote") != 2 || !strings.Contains(found[0].Why, "unsetopt") {
		t.Errorf("got %+v", found)
	}
}

func TestAdviceFitsTheFailure(t *testing.T) {
	for want, session := range map[string][]event.Event{
		"Install the project's dependencies":             {failed("npm test", "sh: 1: vitest: not found")},
		"Install `xcpretty`":                             {failed("make check", "/bin/sh: xcpretty: command not found")},
		"Pass `-scheme App` in place of `-scheme Tides`": {failed("xcodebuild -scheme Tides build", `There is no scheme named "Tides" here`), ran("xcodebuild -list"), ran("xcodebuild -scheme App build")},
		"has no `timeout`":                               {failed("timeout 9 make", "zsh: command not found: timeout")},
		"add it, or name the right one":                  {failed("npm run types", `npm error Missing script: "types"`)},
		"one after another":                              {failed("git add a", "fatal: Unable to create '.git/index.lock': File exists.")},
		"unlock the key":                                 {failed("git commit", "error: gpg failed to sign the data")},
		"-- A`: This system's":                           {failed("sed -i x a && cat -A a", "cat: illegal option -- A")},
		"Put `run` before":                               {failed("pnpm publish", "this folder has no package to publish"), ran("pnpm run publish")},
	} {
		if found := failures(new(story).daily(3, session...).analyze(t)); len(found) != 1 || !strings.Contains(found[0].Action, want) {
			t.Errorf("%s: got %+v", session[0].Summary, found)
		}
	}
}

func TestAFailureThatHasBeenMendedIsOver(t *testing.T) {
	s := new(story)
	for day := range 3 {
		s.session(20+day, failed("./seed.sh", "No module named 'yaml'"))
	}
	const key = "failure:No module named 'yaml'"
	find(t, s.daily(3, ran("./seed.sh")).analyze(t), key)
	if a := s.daily(3, ran("./seed.sh")).analyze(t); slices.Contains(keys(a), key) {
		t.Errorf("found %q", keys(a))
	}
}

func TestThreeOccasionsAreNoHabitInALongHistory(t *testing.T) {
	for _, e := range []event.Event{
		said("update the docs"), said("rebuild the staging search index"), ran("make lint"), failed("curl x", "connect: connection refused"),
		failed("ls a*", "zsh:1: no matches found: a*"),
	} {
		s := new(story).daily(3, e)
		if a := s.analyze(t); len(a.Findings) != 1 {
			t.Errorf("%s, in each session: found %q", e.Summary, keys(a))
		}
		if a := s.daily(20, said("ok"), ran("ls")).analyze(t); len(a.Findings) > 0 {
			t.Errorf("%s, now and then: found %q", e.Summary, keys(a))
		}
	}
}

func TestConversationIsNoRequest(t *testing.T) {
	for _, prompt := range []string{"should I start the nightly export job meanwhile", "are you reading the vendor logs newest first", `"format": "chat export log file",`} {
		if a := new(story).daily(4, said(prompt)).analyze(t); len(a.Findings) > 0 {
			t.Errorf("%q: found %q", prompt, keys(a))
		}
	}
	for _, prompt := range []string{"open a ticket to make sure the bug is tracked", "clean up and ensure latest master is current"} {
		if f := new(story).daily(4, said(prompt)).analyze(t).Findings[0]; f.Form == finding.Lesson {
			t.Errorf("a request was taken for a rule: %s", f.Action)
		}
	}
}

func TestARareRequestWithNothingToSayIsLeftOut(t *testing.T) {
	s := new(story)
	for week := range 6 {
		s.session(7*week, said("review the changes"))
	}
	if a := s.analyze(t); len(a.Findings) > 0 {
		t.Errorf("found %q", keys(a))
	}
}

func TestTheLineThatNamesTheCauseIsReported(t *testing.T) {
	a := new(story).daily(3, failed("pnpm db:push", "A schema could be wrong", "Environment variable not found: DB_URL.")).analyze(t)
	if got := keys(a); !slices.Equal(got, []string{"failure:Environment variable not found: DB_URL."}) {
		t.Errorf("found %q", got)
	}
}

func TestOneCauseIsOneEntry(t *testing.T) {
	s := new(story)
	for day := range 3 {
		s.session(day, failed(fmt.Sprint("pytest --timeout=", day), fmt.Sprint("pytest: error: unrecognized arguments: --timeout=", day)),
			failed("ssh box ls /a", "ls: /a: Permission denied"), failed("scp a box:", "scp: dest open: Permission denied"),
			failed("ssh box ./install", "manifest: command not found"), failed("make build", "no match for platform in index: not found"))
	}
	if found := failures(s.analyze(t)); len(found) != 2 || !strings.Contains(found[0].Key+found[1].Key, "--timeout=N") {
		t.Errorf("got %+v", found)
	}
}

func TestALongHistoryRepeatsAnInstructionByChance(t *testing.T) {
	s := new(story).daily(3, said("never rename the exported widgets")).daily(60, said("ok"))
	if a := s.analyze(t); len(a.Findings) > 0 {
		t.Errorf("found %q", keys(a))
	}
	if a := s.session(5, said("never rename the exported widgets")).analyze(t); len(a.Findings) != 1 {
		t.Errorf("found %q", keys(a))
	}
}

func TestAFixIsToldOnceAndWhileItIsNeeded(t *testing.T) {
	s := new(story)
	for day := range 3 {
		s.session(20+day, failed("pytest a", "No module named 'yaml'"), ran("uv run pytest a"), failed("pytest b", "No module named 'httpx'"), ran("uv run pytest b"))
	}
	if found := failures(s.daily(9, ran("uv run pytest")).analyze(t)); len(found) != 1 {
		t.Errorf("while the fix is applied: %+v", found)
	}
	if found := failures(s.daily(9, ran("pytest")).analyze(t)); len(found) != 0 {
		t.Errorf("once it works without: %+v", found)
	}
}

func TestAnInstructionThatIsOftenPutPlainlyIsALesson(t *testing.T) {
	a := new(story).daily(3, said("don't forget the staging search index")).daily(5, said("staging search index")).analyze(t)
	if len(a.Findings) != 1 || a.Findings[0].Form != finding.Lesson {
		t.Errorf("got %+v", a.Findings)
	}
}
