package codemap

import (
	"path"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/manifest"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// standing says whose code a folder holds.
type standing int

const (
	shipped standing = iota
	example
	testCode
	borrowed // vendored, built or generated
)

// standingOf judges a folder by the names on its path. Many of those are also
// words of a business: a shop has vendors, and a fund has benchmarks. So they
// count for less inside a source folder, and for little where folders make URLs.
func standingOf(dir string, listed func(file string) bool) (worst standing) {
	inSource, inURLs, inAssets, parent, end := false, false, false, ".", -1
	for name := range strings.SplitSeq(dir, "/") {
		end += len("/") + len(name)
		here := dir[:end]
		switch name {
		case "node_modules", "bower_components", "site-packages", ".venv", ".yarn", ".next", "__generated__", "third_party", "vendored", "_vendor":
			return borrowed
		case "generated":
			if !inURLs {
				return borrowed
			}
		case "vendor", "vendors", "dist", "third-party":
			if inAssets || !inSource && !inURLs && !listed(here+"/__init__.py") {
				return borrowed
			}
		case "__tests__", "__mocks__", "__fixtures__", "testdata", "cypress", "testFixtures":
			worst = testCode
		case "test", "tests", "e2e", "mocks", "testutil", "testutils", "testhelpers", "test-utils", "integration_tests", "integration-tests", "integrationTest", "e2e-tests":
			if !inURLs {
				worst = testCode
			}
		case "spec", "fixtures", "testing":
			if !inSource && !inURLs {
				worst = testCode
			}
		case "example", "examples", "_example", "_examples", "docs_src", "benchmarks", "benches":
			if !inSource && !inURLs {
				worst = max(worst, example)
			}
		case "static", "assets", "public":
			inAssets = !inSource || path.Base(parent) == "resources" || path.Base(parent) == "src" && name != "public"
		case "src", "internal", "pkg", "server", "modules", "controllers", "routes":
			inSource = true
		case "resources":
			inSource = inSource && path.Base(parent) != "main" // Maven's, which holds no code of the program
		case "pages":
			inURLs = inURLs || worst == shipped && !listed(here+"/__init__.py")
		case "app", "api", "java":
			inSource = true
			inURLs = inURLs || name == "java" && path.Base(parent) == "main" || listed(here+"/layout.tsx") || listed(here+"/layout.js") ||
				name == "api" && path.Base(parent) == "app" && !listed(here+"/__init__.py")
		}
		parent = here
	}
	return worst
}

func isTestName(name string) bool {
	stem := lex.FileStem(name)
	switch path.Ext(name) {
	case ".py":
		return strings.HasPrefix(stem, "test_") || strings.HasSuffix(stem, "_test") || stem == "tests" || stem == "conftest"
	case ".rs":
		return stem == "tests" || lex.EndsWith(stem, "_test", "_tests")
	}
	return lex.EndsWith(stem, "_test", "_spec", ".test", ".spec", ".e2e-spec", ".e2e", ".cy")
}

func isFakeName(folder string) bool {
	return lex.Contains(folder, "test", "fake", "mock", "stub", "fixture")
}

func isGeneratedName(name string) bool {
	stem := lex.FileStem(name)
	return lex.EndsWith(stem, ".min", "-min", ".bundle", ".pb", ".pb.gw", "_pb2", "_pb2_grpc", ".gen", ".generated") || strings.Contains(stem, ".bundle.") || strings.HasPrefix(name, ".pnp.")
}

// isConfigCode reports whether a source file configures the project or its tools.
func isConfigCode(file string) bool {
	stem := lex.FileStem(file)
	return strings.HasSuffix(file, ".py") && (stem == "settings" || stem == "setup") || stem == ".eslintrc" || stem == ".prettierrc" ||
		strings.HasSuffix(stem, ".config") && !strings.Contains("/"+file, "/src/")
}

// isConfig reports whether a file that is not code configures the project, its tools or its deployment.
func isConfig(file string) bool {
	name := strings.ToLower(path.Base(file))
	switch name {
	case "makefile", "justfile", "procfile", "go.work", "setup.cfg", "tox.ini", "alembic.ini", "nginx.conf", "caddyfile", "main.tf",
		"turbo.json", "nx.json", "vercel.json", "netlify.toml", "fly.toml", "render.yaml", "railway.json", "railway.toml", "heroku.yml", "serverless.yml",
		"chart.yaml", "kustomization.yaml", "skaffold.yaml", "pnpm-workspace.yaml", "biome.json", "nest-cli.json", "angular.json",
		"compose.yml", "compose.yaml", ".env.example", ".env.sample", "containerfile", "taskfile.yml", "mise.toml":
		return true
	}
	isData := lex.EndsWith(name, ".json", ".jsonc", ".yml", ".yaml", ".toml", ".properties")
	return manifest.Is(file) || strings.HasPrefix(name, "dockerfile") || lex.StartsWith(name, ".eslintrc", ".prettierrc") ||
		isData && (lex.StartsWith(name, "tsconfig", "jsconfig", "docker-compose", "application.", "application-", "wrangler.", ".golangci", ".goreleaser") || strings.HasPrefix(file, ".github/workflows/"))
}
