package project

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

func register(t *testing.T, r *Registry, dir string, scope Scope) Project {
	t.Helper()
	site, err := Survey(t.Context(), dir, "/home/dev", scope)
	if err != nil {
		t.Fatal(err)
	}
	p, err := r.Recognise(t.Context(), site)
	if err != nil {
		t.Fatal(err)
	}
	r.Put(p, true)
	return p
}

func TestWorktreesAndSubfoldersBelongToTheRepository(t *testing.T) {
	repo, r := testenv.Repo(t, map[string]string{"src/a.go": ""}), &Registry{}
	worktree, link := filepath.Join(testenv.Dir(t), "fix"), filepath.Join(testenv.Dir(t), "link")
	testenv.Git(t, repo, "worktree", "add", "-q", worktree)
	if err := os.Symlink(repo, link); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{worktree + "/src", repo + "/src", link + "/src"} {
		p := register(t, r, dir, FolderIfMarked)
		if at, _ := r.Registered.Locate(dir); p.Root != repo || len(r.Registered) != 1 || at.Rel != "src" {
			t.Errorf("%s: located at %+v in %+v", dir, at, r.Registered)
		}
	}
	if at, ok := r.Registered.Locate(repo + "-old"); ok {
		t.Errorf("a sibling with the same prefix was located at %+v", at)
	}
}

func TestBareRepositoryWorktreesAreOneProject(t *testing.T) {
	dir, r := testenv.Dir(t), &Registry{}
	testenv.Git(t, dir, "clone", "-q", "--bare", testenv.Repo(t, nil), "tide.git")
	for _, name := range []string{"main", "a-fix"} {
		testenv.Git(t, dir+"/tide.git", "worktree", "add", "-q", "../"+name)
		register(t, r, dir+"/"+name, WholeRepository)
	}
	if p := r.Registered[0]; len(r.Registered) != 1 || p.Name != "tide" || p.Root != dir+"/main" {
		t.Errorf("got %+v", r.Registered)
	}
}

func TestAMonorepoFolderCanBeAProject(t *testing.T) {
	repo, r := testenv.Repo(t, map[string]string{"web/package.json": "{}", "notes/a.md": ""}), &Registry{}
	whole := register(t, r, repo+"/web", WholeRepository)
	web, notes := register(t, r, repo+"/web", FolderIfMarked), register(t, r, repo+"/notes", FolderAlone)
	if whole.Root != repo || web.Root != repo+"/web" || notes.Root != repo+"/notes" || len(r.Registered) != 3 {
		t.Errorf("got %+v", r.Registered)
	}
	if at, _ := r.Registered.Locate(repo + "/web/src"); at.Project.ID != web.ID {
		t.Errorf("located in %+v", at.Project)
	}
}

func TestClonesOfOneNameStayApartAndAMoveKeepsTheID(t *testing.T) {
	origin, dir, r := testenv.Repo(t, nil), testenv.Dir(t), &Registry{}
	testenv.Git(t, dir, "clone", "-q", origin, "work/api")
	testenv.Git(t, dir, "clone", "-q", origin, "play/api")
	work, play := register(t, r, dir+"/work/api", WholeRepository), register(t, r, dir+"/play/api", WholeRepository)
	if work.ID == play.ID || work.Name != "api" || play.Name != "play-api" {
		t.Fatalf("got %+v and %+v", work, play)
	}
	if elsewhere := register(t, &Registry{}, dir+"/play/api", WholeRepository); elsewhere.ID != work.ID {
		t.Error("a clone on another machine has another id")
	}
	if err := os.Rename(dir+"/play", dir+"/moved"); err != nil {
		t.Fatal(err)
	}
	moved := register(t, r, dir+"/moved/api", WholeRepository)
	if moved.ID != play.ID || moved.Root != dir+"/moved/api" || !slices.Contains(moved.Aliases, play.Root) {
		t.Errorf("got %+v", moved)
	}
}

func TestAnotherRepositoryAtTheSamePathIsAnotherProject(t *testing.T) {
	repo, r := testenv.Repo(t, map[string]string{"a": "1"}), &Registry{}
	first := register(t, r, repo, WholeRepository)
	if err := os.RemoveAll(repo + "/.git"); err != nil {
		t.Fatal(err)
	}
	testenv.Git(t, repo, "init", "-q")
	testenv.Commit(t, repo, "Other", nil)
	second := register(t, r, repo, WholeRepository)
	if at, _ := r.Registered.Locate(repo); second.ID == first.ID || at.Project.ID != second.ID || second.Name != first.Name {
		t.Errorf("first %+v, second %+v, located %+v", first, second, at.Project)
	}
}

func TestAFolderKeepsItsIDWhenItBecomesARepository(t *testing.T) {
	dir, r := testenv.Dir(t), &Registry{}
	plain := register(t, r, dir, WholeRepository)
	testenv.Git(t, dir, "init", "-q")
	empty := register(t, r, dir, WholeRepository)
	testenv.Commit(t, dir, "Start", nil)
	if born := register(t, r, dir, WholeRepository); empty.ID != plain.ID || born.ID != plain.ID || born.Origin.FirstCommit == "" {
		t.Errorf("got %+v, then %+v", plain, born)
	}
}

func TestRemoteSpellings(t *testing.T) {
	for _, url := range []string{"git@example.com:Org/x.git\n", "https://dev:pw@example.com/org/x/", "ssh://git@example.com/org/x"} {
		if got := plainRemote(url); got != "example.com/org/x" {
			t.Errorf("%q gives %q", url, got)
		}
	}
}

func TestFilesLeavesOutWhatIsIgnored(t *testing.T) {
	files := map[string]string{".gitignore": "node_modules\n", "a/b.md": "", "node_modules/c.md": ""}
	plain := testenv.Dir(t)
	testenv.Write(t, plain, files)
	for _, root := range []string{plain, testenv.Repo(t, files)} {
		if got, err := Files(t.Context(), root); err != nil || !slices.Equal(got, []string{".gitignore", "a/b.md"}) {
			t.Errorf("got %q, %v", got, err)
		}
	}
}
