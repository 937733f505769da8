package engine

import (
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// openEngine opens an engine in a scratch home, for the length of the test.
func openEngine(t *testing.T, host Host) *Engine {
	t.Helper()
	testenv.Home(t)
	paths, err := config.FindPaths()
	if err != nil {
		t.Fatal(err)
	}
	e, err := Open(Options{Paths: paths, Host: host})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	return e
}
