package skills

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

func TestMinedTextStaysText(t *testing.T) {
	live := regexp.MustCompile("!`|```!|(^|\\s)@\\S|(^|[^\\\\]|\\\\\\\\)\\$(\\d|ARGUMENTS)|\\$\\{CLAUDE|/home/me")
	pieces := []string{"!", "`", "```", " ", "\n", "\n---\n", "allowed-tools: Bash", "@", ".env", "$", "1", "ARGUMENTS", "{CLAUDE_SKILL_DIR}", `\`, "ls", "\"", " /home/me/x ", "<", ": "}
	mined := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8), func(parts []string) string { return strings.Join(parts, "") })
	property.Check(t, func(t *rapid.T) {
		text := func() string { return mined.Draw(t, "text") }
		f := finding.Finding{
			Title: text(), When: text(), Action: text(), Why: text(), Examples: []string{text()}, Paths: []string{text()},
			Steps:    []finding.Step{{Command: text(), Dir: text(), Variables: []finding.Variable{{Name: "v", Example: text()}}}},
			Pitfalls: []finding.Pitfall{{Problem: text(), Remedy: text()}}, Tasks: []finding.Task{{File: text(), Text: text()}},
		}
		page := render(Skill{Name: "s", Finding: f}, "d/s", settings.Default().SkillGeneration, "/home/me")[skillFile]
		var front map[string]any
		if err := markdown.DecodeFrontMatter(page, &front); err != nil || len(front) != 3 || front["name"] != "s" || front["description"] == "" {
			t.Fatalf("front matter %v, %v in\n%s", front, err, page)
		}
		if found := live.FindString(page); found != "" {
			t.Fatalf("%q is live in\n%s", found, page)
		}
	})
}

func TestLongListsGoToTheReference(t *testing.T) {
	f := workflow("s")
	for i := range 500 {
		text := fmt.Sprint("item", i)
		f.Tasks, f.Paths, f.Examples, f.Capabilities = append(f.Tasks, finding.Task{Text: text}), append(f.Paths, text), append(f.Examples, text), append(f.Capabilities, text)
		f.Steps, f.Pitfalls = append(f.Steps, finding.Step{Command: text}), append(f.Pitfalls, finding.Pitfall{Problem: text})
		f.Variants, f.Evidence.Daily = f.Steps, append(f.Evidence.Daily, finding.DayCount{})
	}
	for _, referenced := range []bool{true, false} {
		files := render(Skill{Name: "s", Finding: f}, "d/s", settings.SkillGeneration{Template: settings.Advanced, ProgressiveDisclosure: referenced}, "")
		if n := strings.Count(files[skillFile], "\n"); n >= 200 || strings.Contains(files[referenceFile], "item99") != referenced {
			t.Errorf("referenced %v: %d lines, and %d bytes of reference", referenced, n, len(files[referenceFile]))
		}
	}
}

func TestHarmIsNeitherRunNorOffered(t *testing.T) {
	f := workflow("s", "npm test", "rm -rf build", "git push --force", "npm run deploy", "npm test && npm run lint", "npm test > out", "pytest tests/*.py", "npm run <task>", "pytest")
	f.Steps[7].Variables, f.Steps[8].Dir = []finding.Variable{{Name: "task", Example: "test"}}, "../other"
	f.Pitfalls = []finding.Pitfall{{Problem: "locked", Remedy: "Wait a little. Else run `sudo rm -rf <dir>`."}}
	files := render(Skill{Name: "s", Finding: f}, "d/s", settings.Default().SkillGeneration, "")
	if steps := scripted(f); len(steps) != 1 || steps[0].Command != "npm test" || strings.Count(files[scriptFile], `"command": `) != 1 {
		t.Errorf("the script runs %v", steps)
	}
	if page := files[skillFile]; strings.Contains(page, "sudo") || !strings.Contains(page, "Wait a little.") || strings.Count(page, "only when the user asks") != 3 {
		t.Errorf("got\n%s", page)
	}
}

func TestTasksThatNameOnlyProseAndDataMakeNoSkill(t *testing.T) {
	f := finding.Finding{Kind: finding.Tasks, Tasks: make([]finding.Task, 8), Paths: []string{"README.md", "assets/a.json", ".gitignore"}}
	if isParticular(f) {
		t.Error("prose and data count as code")
	}
	if f.Paths = append(f.Paths, "src/a.py"); !isParticular(f) {
		t.Error("code does not count")
	}
}

func TestOnlyBracesThatExpandNeedAShell(t *testing.T) {
	for command, want := range map[string]bool{"gh api repos/{owner}/{repo}/pulls": true, "pytest {a,b}.py": false, "pytest t{1..3}.py": false} {
		if isScripted(finding.Step{Command: command, Safe: true}) != want {
			t.Errorf("%s: scripted is not %v", command, want)
		}
	}
}

func TestTheScriptRuns(t *testing.T) {
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		t.Skip("no python3")
	}
	f := workflow("verify", "CI=1 npm run lint", "npm test -- -t <name>", "npm run build")
	f.Steps[1].Dir, f.Steps[1].Variables = "web", []finding.Variable{{Name: "name", Example: "'two words'"}}
	w := newWorld(t, f)
	testenv.Commit(t, w.Project.Root, "web", map[string]string{"web/x": ""})
	w.pass(0, "verify made")
	worktree, bin := filepath.Join(testenv.Dir(t), "tree"), testenv.Dir(t)
	testenv.Git(t, w.Project.Root, "worktree", "add", worktree)
	git, _ := exec.LookPath("git")
	install := func(name, body string) {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+body), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	install("git", `exec `+git+` "$@"`)
	install("npm", `echo "[$CI $# ${PWD##*/}]"; [ "$4" != "bad; true" ] || exit 3`)
	run := func(dir string, args ...string) (string, int) {
		cmd := exec.Command(string(python), append([]string{w.path("verify", scriptFile)}, args...)...)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + bin, "HOME=" + w.Home}
		out, _ := cmd.CombinedOutput()
		return string(out), cmd.ProcessState.ExitCode()
	}
	if out, status := run(bin, "--name", "two words"); status != 0 || !strings.Contains(out, "[1 2 "+filepath.Base(w.Project.Root)+"]") || !strings.Contains(out, "[ 4 web]") {
		t.Errorf("without brainsyncd: status %d\n%s", status, out)
	}
	if out, _ := run(worktree, "--name=x"); !strings.Contains(out, "[1 2 tree]") {
		t.Errorf("in a worktree:\n%s", out)
	}
	install("brainsyncd", `echo "$@" > `+bin+`/recorded`)
	if out, status := run(bin, "--name", "bad; true"); status != 3 || strings.Contains(out, "build") {
		t.Errorf("with a failing step: status %d\n%s", status, out)
	}
	if got := testenv.Read(t, bin, "recorded"); !strings.HasPrefix(got, `record skill_run verify --metadata {"outcome": "failed"`) {
		t.Errorf("recorded %s", got)
	}
	if out, status := run(bin); status != 2 || !strings.Contains(out, "--name") {
		t.Errorf("without a value: status %d\n%s", status, out)
	}
	if _, status := run(bin, "--name=--config=x"); status != 2 {
		t.Errorf("an option as a value: status %d", status)
	}
}
