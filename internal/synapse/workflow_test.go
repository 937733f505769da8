package synapse

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/synapse/detect"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

const loop = "workflow:checks"

func rustProject() *story {
	s := new(story)
	for day := range 6 {
		one := ran(fmt.Sprintf("cargo test -p crate%d --test case_%d", day, day))
		if day%2 == 0 {
			s.session(day, said("go"), one, ran("git diff"), ran("cargo fmt && cargo clippy --all-targets 2>&1 | tail -20"), ran("cargo test"))
		} else {
			s.session(day, said("go"), one, ran("cd /home/kim/app && timeout 90 cargo test -q"), ran("cargo fmt"), ran("cargo clippy --all-targets"))
		}
	}
	return s
}

func TestOrdersAndSpellingsMakeOneLoop(t *testing.T) {
	a := rustProject().analyze(t)
	f := find(t, a, loop)
	wantLines(t, f.Steps, "cargo fmt", "cargo clippy --all-targets", "cargo test")
	wantLines(t, f.Variants, "cargo test -p <package> --test <name>")
	if len(a.Findings) != 1 || f.Form != finding.Skill || f.Priority != finding.Critical || f.Evidence.Sessions != 6 || !f.Steps[0].Safe {
		t.Errorf("got %+v", a.Findings)
	}
}

func TestWhatIsNoPattern(t *testing.T) {
	checks := []event.Event{ran("make lint"), ran("make test")}
	with := func(outcome event.Outcome) event.Event {
		return event.Event{Kind: event.Command, Summary: "make test", Outcome: outcome, Errors: []string{"make: command not found"}}
	}
	for name, s := range map[string]*story{
		"one afternoon":       new(story).session(0, checks...).session(0, checks...).session(0, checks...).session(0, checks...),
		"two sessions":        new(story).daily(2, slices.Repeat(checks, 30)...),
		"looking around":      new(story).daily(7, said("yes"), ran("git status && git diff"), ran("ls -la"), ran("grep -r x ."), ran("git add . && git commit -m x")),
		"a script's own":      new(story).daily(7, ran("f=a.yml; actionlint $f")),
		"a rare, bare theme":  new(story).daily(9, said("go")).daily(3, said("address the PR comments")).daily(1, said("go")),
		"a saved command":     new(story).daily(12, said("run /implement_feature")),
		"an unnamed variable": new(story).daily(7, failed("./start.sh", "Error: Invalid environment variables")),
		"never ran":           new(story).daily(7, with(event.Refused), with(event.Cancelled)),
		"our own runs":        new(story).daily(7, ran("brainsyncd analyze && make test"), failed("python3 .claude/skills/a/scripts/main.py", "sh: x: command not found")),
		"our own words":       new(story).daily(7, said("**What to do:** Add to the agent's instructions: always add tests")),
		"a machine's":         new(story).daily(7, event.Event{Kind: event.Prompt, Summary: "never use npm, always use pnpm", Machine: true}),
		"a tool's header":     new(story).daily(7, said("<system_instruction>\nAlways rename the workspace first.\n</system_instruction>\ncommit")),
		"bookkeeping": new(story).daily(7, recorded("session_traced", ""), recorded("api_call_execution", ""),
			event.Event{Kind: event.Custom, Source: event.Self, Type: "api_call"}),
	} {
		if a := s.analyze(t); len(a.Findings) > 0 {
			t.Errorf("%s: found %q", name, keys(a))
		}
	}
}

func TestLoopFollowsANewToolUnderTheSameKey(t *testing.T) {
	s := new(story)
	for day := range 20 {
		s.session(day, ran(map[bool]string{true: "pnpm lint && pnpm test", false: "npm run lint && npm test"}[day < 3]))
	}
	wantLines(t, find(t, s.analyze(t), loop).Steps, "pnpm lint", "pnpm test")
}

func TestPartsOfAProjectHaveLoopsOfTheirOwn(t *testing.T) {
	s := new(story).daily(5, ran("uv run ruff check . && uv run pytest")).daily(4, ran("cd web && npm run build && npm run lint"))
	a := s.analyze(t)
	wantLines(t, find(t, a, loop).Steps, "uv run ruff check .", "uv run pytest")
	wantLines(t, find(t, a, loop+":web").Steps, "cd web && npm run build", "cd web && npm run lint")
}

func TestEachStepHasItsOwnVariables(t *testing.T) {
	s := new(story)
	for day := range 4 {
		s.session(day, ran(fmt.Sprintf("cargo build -p lib%d && cargo test -p suite%d", day, day)))
	}
	wantLines(t, find(t, s.analyze(t), loop).Steps, "cargo build -p <build-package>", "cargo test -p <test-package>")
}

func TestALoopHoldsOnlyWhatBelongsInIt(t *testing.T) {
	s := new(story).daily(12, ran("cargo fmt && cargo test")).daily(3, ran("cd web && cargo fmt && npm run lint && npm run build"))
	wantLines(t, find(t, s.analyze(t), loop+":web").Steps, "cd web && npm run lint", "cd web && npm run build")

	a := new(story).daily(5, ran("cd web && npx tsc")).daily(4, ran("cd api && uv run pytest")).daily(3, ran("python -m pytest api/a.py")).analyze(t)
	if web, api := find(t, a, loop), find(t, a, loop+":api"); web.Name != "typecheck-web-changes" || api.Name != "test-api-changes" || len(api.Variants) != 1 {
		t.Errorf("named %s and %s", web.Name, api.Name)
	}

	s = new(story).daily(4, ran("pnpm --filter b test"), ran("pnpm --filter a test"), ran("pnpm --filter a test")).daily(1, ran("pnpm --filter a test"))
	wantLines(t, find(t, s.analyze(t), loop).Steps, "pnpm --filter <package> test")

	s = new(story).daily(6, ran("npm test")).daily(3, ran("npm test -- --fast a.js")).
		daily(3, failed("npm test -- --fast b.js", "Unknown option --fast"), ran("npm test -- b.js"))
	wantLines(t, find(t, s.analyze(t), loop).Variants, "npm test -- b.js")
}

func TestACommandThatAFileCallsFor(t *testing.T) {
	s := new(story).daily(3, edited("db/schema.prisma"), edited("src/a.ts"), ran("npx prisma generate")).daily(5, edited("src/a.ts"), ran("npm run build"))
	a := s.analyze(t)
	i := slices.IndexFunc(a.Findings, func(f finding.Finding) bool { return strings.HasPrefix(f.Key, "workflow:after:") })
	if len(a.Findings) != 2 || i < 0 || a.Findings[i].Action != "After changing `db/`, run `npx prisma generate`." {
		t.Errorf("got %+v", a.Findings)
	}
}

func TestAToolThatIsReinstalledAfterEachChange(t *testing.T) {
	a := new(story).daily(4, edited("src/main.rs"), ran("cargo install --path .")).analyze(t)
	if f := find(t, a, "workflow:after:src/:cargo install"); len(a.Findings) > 1 || f.Action != "After changing `src/`, run `cargo install --path .`." {
		t.Errorf("%s among %q", f.Action, keys(a))
	}
}

func TestRoutinesLeaveOutTheDaysWork(t *testing.T) {
	s := new(story)
	for day := range 4 {
		s.session(day, ran("tmux load-buffer a"), ran("tmux paste-buffer"), ran("notes add /tmp/a.md"), ran("notes send /tmp/a.md"),
			ran(fmt.Sprintf(`./ship.sh stage "%d%s"`, day, strings.Repeat(" word", 40))), ran("./ship.sh promote"))
	}
	a := s.analyze(t)
	if wantLines(t, find(t, a, "workflow:promote").Steps, "./ship.sh stage <text>", "./ship.sh promote"); len(a.Findings) > 1 {
		t.Errorf("found %q", keys(a))
	}
}

func TestRoutineKeepsItsOutwardStepsUnsafe(t *testing.T) {
	s := new(story)
	for day := range 4 {
		s.session(day, ran("npm run build"), ran("npm publish"), ran(fmt.Sprintf(`gh release create v1.%d.0 --notes "what changed on day %d"`, day, day)))
	}
	f := find(t, s.analyze(t), "workflow:publish")
	wantLines(t, f.Steps, "npm run build", "npm publish", "gh release create <version> --notes <notes>")
	if !f.Steps[0].Safe || f.Steps[1].Safe || f.Steps[2].Safe {
		t.Errorf("got %+v", f.Steps)
	}
}

func TestCovered(t *testing.T) {
	long := string(slices.Repeat([]byte("filler "), 200))
	for _, c := range []struct {
		guide func(*detect.Input)
		want  string
	}{
		{guide("CLAUDE.md", "", "Run `cargo fmt` and `cargo clippy`."), "CLAUDE.md"},
		{guide("CLAUDE.md", "", "Run `cargo fmt`, `cargo test-all` and `xcargo clippy`."), ""},
		{guide("s/verify", "verify", long+"cargo fmt; cargo test"), "s/verify"},
		{guide("s/release", "release", long+"cargo fmt; cargo test"), ""},
		{guide(".claude/settings.json", "", "Bash(cargo fmt) Bash(cargo test)"), ""},
	} {
		if got := find(t, rustProject().analyze(t, c.guide), loop).CoveredBy; got != c.want {
			t.Errorf("covered by %q, want %q", got, c.want)
		}
	}
}

func TestFindingsStandStillWhileAProjectRests(t *testing.T) {
	later := func(days int) Analysis {
		return rustProject().analyze(t, func(in *detect.Input) { in.Now = today.AddDate(0, 0, days) })
	}
	if rested := later(20); !reflect.DeepEqual(rested.Findings, later(0).Findings) || !rested.Quiet || later(3).Quiet {
		t.Errorf("after 20 idle days: %+v", rested)
	}
	if f := find(t, later(400), loop); f.Priority != finding.Medium {
		t.Errorf("a year on, the priority is %s", f.Priority)
	}
}

func TestAllowListFromWhatAgentsRecord(t *testing.T) {
	escalated := ran("bun run test a.test.ts")
	escalated.Source, escalated.Escalated = event.Codex, true
	codex := new(story).daily(3, escalated)
	const rule = `prefix_rule(pattern=["bun", "run", "test"], decision="allow")`
	if got := find(t, codex.analyze(t), "approval").Allow; !slices.Equal(got, []string{rule}) {
		t.Errorf("got %q", got)
	}
	if a := codex.analyze(t, guide("~/.codex/rules/default.rules", "", rule)); slices.Contains(keys(a), "approval") {
		t.Error("suggests what is allowed already")
	}
	piecemeal := guide(".claude/settings.local.json", "", `{"permissions": {"allow": ["Bash(pytest a.py)", "Bash(pytest b.py -q)", "Bash(pytest -k c:*)", "Bash(ruff check .)"]}}`)
	if got := find(t, new(story).daily(3, ran("pytest"), ran("ruff check .")).analyze(t, piecemeal), "approval").Allow; !slices.Equal(got, []string{"Bash(pytest *)"}) {
		t.Errorf("got %q", got)
	}
}

func TestAllowListHoldsOnlySafeChecks(t *testing.T) {
	approved := func(line string) event.Event {
		e := ran(line)
		e.Approved = true
		return e
	}
	s := new(story).daily(3, approved("npm run lint -- --fix"), approved("pytest -q"), approved("make"), approved("git push"), approved("rm -r x && go vet"), ran("npm test"))
	if got, want := find(t, s.analyze(t), "approval").Allow, []string{"Bash(npm run lint *)", "Bash(pytest *)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := find(t, s.analyze(t, guide(".claude/settings.json", "", `"Bash(npm run:*)"`)), "approval").Allow; len(got) != 1 {
		t.Errorf("suggests what is allowed already: %q", got)
	}
}

func TestNoAllowListOnceTheAskingHasEnded(t *testing.T) {
	asked := ran("npm test")
	asked.Approved = true
	s := new(story).session(9, asked).session(8, asked).session(7, asked).daily(2, ran("npm test"))
	find(t, s.analyze(t), "approval")
	if a := s.session(3, ran("npm test")).analyze(t); slices.Contains(keys(a), "approval") {
		t.Errorf("found %q", keys(a))
	}
}

func TestACommandBesideACheckIsNoRoutine(t *testing.T) {
	for _, session := range [][]event.Event{
		{ran("node dist/main.js"), ran("npm test")},
		{ran("npm test"), ran("kit build-all"), ran("kit pack $name")},
		{ran("npm test"), ran("diskutil unmount x")},
		{ran("npm test"), ran("node .claude/kit/state.js"), ran("node .claude/kit/progress.js")},
	} {
		if got := keys(new(story).daily(4, session...).analyze(t)); !slices.Equal(got, []string{loop}) {
			t.Errorf("%s: found %q", session[1].Summary, got)
		}
	}
	wantLines(t, find(t, new(story).daily(4, ran("npm test"), ran("npm run deploy")).analyze(t), "workflow:deploy").Steps, "npm test", "npm run deploy")
}

func TestNarrowRunsStayOutOfTheLoop(t *testing.T) {
	s := new(story)
	for day := range 4 {
		s.session(day, ran("uv run pytest"), ran("uv run pytest"), ran(fmt.Sprintf("python -m pytest t%d.py", day)), ran(fmt.Sprintf("cd web && npx jest --testPathPattern=case%d", day)),
			ran("xcodebuild -list"), ran(fmt.Sprintf("cargo build -p a%d -p b%[1]d", day)))
	}
	f := find(t, s.analyze(t), loop)
	wantLines(t, f.Steps, "uv run pytest", "cargo build -p <package>")
	wantLines(t, f.Variants, "cd web && npx jest --testPathPattern=<name>")
}

func TestOneCommandNeedsNoSkill(t *testing.T) {
	a := new(story).daily(3, failed("go build", "command not found: go"), ran("/opt/go/bin/go build")).analyze(t)
	if f := find(t, a, loop); f.Form != finding.Lesson || len(f.Pitfalls) == 0 {
		t.Errorf("got %+v", f)
	}
}
