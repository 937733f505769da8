package git_test

import (
	"bytes"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

func TestAnAnswerIsKeptForItsContextAlone(t *testing.T) {
	testenv.Home(t)
	dir := testenv.Repo(t, nil)
	job := git.Remembering(t.Context())
	first, err := git.Ask(job, dir, "rev-parse", "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	testenv.Commit(t, dir, "Go on", nil)
	if again, _ := git.Ask(job, dir, "rev-parse", "HEAD"); !bytes.Equal(again, first) {
		t.Error("git was asked twice in one job")
	}
	if later, _ := git.Ask(git.Remembering(job), dir, "rev-parse", "HEAD"); bytes.Equal(later, first) {
		t.Error("the next job got the old answer")
	}
}
