package git

import (
	"path/filepath"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

func TestGitIsAskedAboutAllButAnOrdinaryCheckout(t *testing.T) {
	testenv.Home(t)
	top := testenv.Repo(t, map[string]string{"src/a": "a"})
	dir := filepath.Join(top, ".git")
	if repo, ok := ordinary(top); !ok || repo != (Repo{top, dir, dir}) {
		t.Fatalf("got %v, %v", repo, ok)
	}
	if _, ok := ordinary(filepath.Join(top, "src")); ok {
		t.Error("a folder inside is taken for the top")
	}
	config := testenv.Read(t, dir, "config")
	for _, more := range []string{`[FILTER "x"] clean = x`, "[include] path = x", `[includeIf "gitdir:/"] path = x`, "[core] worktree = /", "[core] bare", "[extensions] worktreeConfig"} {
		testenv.Write(t, dir, map[string]string{"config": config + more + "\n"})
		if _, ok := ordinary(top); ok {
			t.Errorf("ordinary with %s", more)
		}
	}
	testenv.Write(t, dir, map[string]string{"config": config, "HEAD": ""})
	if _, ok := ordinary(top); ok {
		t.Error("ordinary with an empty HEAD")
	}
}
