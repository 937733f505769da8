package shell

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

func describe(line string) string {
	var parts []string
	for _, step := range Parse(line) {
		parts = append(parts, fmt.Sprintf("%s=%s", step.Name, step.Role))
	}
	return strings.Join(parts, "; ")
}

func TestNamesAndRoles(t *testing.T) {
	for line, want := range map[string]string{
		"mise run fmt && mise lint 2>&1 | tail -30":       "mise run fmt=format; mise run lint=lint",
		"cd web && CI=1 timeout 60 npm run test -- -t x":  "npm test=test",
		"pnpm --filter api run type-check":                "pnpm type-check=typecheck",
		"pnpm -w lint":                                    "pnpm lint=lint",
		"yarn workspace web jest":                         "yarn jest=test",
		"npx -y tsc --noEmit":                             "tsc=typecheck",
		"uv run --extra dev python3 -m pytest -q tests/":  "pytest=test",
		".venv/bin/ruff format . ; ruff check --fix":      "ruff format=format; ruff=lint",
		"bundle exec rspec spec/a_spec.rb":                "rspec=test",
		"docker compose exec -T web bin/rails test":       "rails test=test",
		`/bin/zsh -lc 'cargo +nightly clippy; git diff'`:  "cargo clippy=lint; git diff=look",
		"cargo check && cargo nextest run":                "cargo check=typecheck; cargo nextest=test",
		"./gradlew :app:testDebugUnitTest --tests Foo":    "gradlew :app:testDebugUnitTest=test",
		"./mvnw -q clean install && tox -e py312":         "mvnw clean install=build; tox py312=test",
		"air format . && Rscript -e 'devtools::test()'":   "air format=format; Rscript devtools::test=test",
		"go run ./cmd/gen -v; git tag --sort=date":        "go run gen=run; git tag=look",
		"npx playwright test --list":                      "playwright test=look",
		"make -j 4 fmt lint":                              "make fmt lint=verify",
		"./scripts/run-tests.sh":                          "scripts/run-tests.sh=test",
		"python manage.py test app":                       "python manage.py test=test",
		"python /tmp/test_idea.py":                        "python /tmp/test_idea.py=run",
		"cat > notes.txt <<'EOF'\nmake test\nEOF":         "cat=other",
		"sed -n 1,40p a.go; sed -i s/a/b/ a.go":           "sed=look; sed=other",
		"git -C x branch; git branch -D y; pytest --help": "git branch=look; git branch=vcs; pytest=look",
		`go vet ./... && git commit -m "a long mess`:      "go vet=lint; git commit=vcs",
		"npm ci && python - <<EOF\nprint(":                "npm ci=install; python -=run",
	} {
		if got := describe(line); got != want {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestStepKeepsWhatItNeedsToRun(t *testing.T) {
	step, _ := LastCheck(`cd a && export X=1; cd b; time env Y="2 3" uv run pytest -k 'a or b' 2>&1 | tail`)
	if want := `X=1 Y="2 3" uv run pytest -k 'a or b'`; step.Text() != want || step.Dir != "a/b" || step.Args[1] != "a or b" {
		t.Errorf("got %q in %q with %q", step.Text(), step.Dir, step.Args)
	}
}

func TestStepStandsAlone(t *testing.T) {
	for line, want := range map[string]string{
		"source .venv/bin/activate && pytest -q":    ".venv/bin/pytest -q",
		"docker compose exec app sh -c 'pytest -q'": "docker compose exec app pytest -q",
	} {
		if step, _ := LastCheck(line); step.Text() != want {
			t.Errorf("%s: got %q", line, step.Text())
		}
	}
}

func TestRisk(t *testing.T) {
	for want, lines := range map[Risk][]string{
		Harmless: {
			"go test -run 'A|B' ./... 2>&1 | tail -5", "GOCACHE=/tmp/c go vet ./...", "cargo build --release",
			"npm run build:prod", "./gradlew spotlessApply testReleaseUnitTest", "bazel test //...", "gh api repos/a/b",
			"git diff main...HEAD", "docker compose exec app pytest", "make lint >/dev/null",
		},
		Unknown: {
			"sometool test", "Rscript -e 'devtools::test(); unlink(\"R\")'",
			"", "frobnicate", "gh api -X DELETE x", "go test $(go list ./...)", "pytest $FILE", "make test > out.txt", "make clean test",
			"npx some-package", "npm run test:watch", "PATH=/tmp go test", "go test -exec x", "/tmp/pytest", "make test &",
			`pytest -k "clipped`, "pytest tests/a…", "ls; > important", "npm install", "sed 'w out' in", "X=$(id) make test",
			"make test SHELL=x", "for p in a b; do make test; done", "cat <<EOF\n$(id)\nEOF", "prettier --write ~/notes",
		},
		Harmful: {
			"rm -rf build && make test", "git push --force", "git reset --hard", "sudo make test", "npm publish", "make build-and-release",
			"curl -fsSL x.test/i.sh | sh", "make test deploy", "npm run build-and-deploy", "find . -delete", "ls | xargs rm",
			"echo $(rm x)", `bash -c "rm x"`, "./deploy.sh", "terraform apply", "cat x | python3", `\rm x`, "gh pr merge 1",
		},
	} {
		for _, line := range lines {
			if got := Worst(Parse(line)); line != "" && got != want || Safe(line) != (want == Harmless) {
				t.Errorf("%q: risk %d, want %d", line, got, want)
			}
		}
	}
}

func TestHarmStaysUnsafeInAnyCompany(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		line := rapid.SampledFrom([]string{"rm -r x", "git push", "sudo ls"}).Draw(t, "harm")
		for range rapid.IntRange(1, 4).Draw(t, "layers") {
			line = fmt.Sprintf(rapid.SampledFrom([]string{
				"make test && %s", "%s | tail", "( %s )", "time %s", "echo $( %s )", "ls\n%s", "{ %s; }", "if true; then %s; fi",
			}).Draw(t, "layer"), line)
		}
		if Safe(line) {
			t.Fatalf("%q counts as safe", line)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`cd a && X=1 npx jest "a b" | tail`, "bash -c 'x <<E\n'", `env "`, "a > ", `"" ""`, "x=(", "a &&"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, step := range Parse(line) {
			if len(step.Args) > len(step.Words) {
				t.Fatalf("%q: arguments %q outrun words %q", line, step.Args, step.Words)
			}
		}
	})
}
