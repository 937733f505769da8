package writer_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/writer"
	"github.com/brainsyncd/brainsyncd/internal/writer/writertest"
)

// savedTable outlives its process.
type savedTable struct {
	*writertest.Table
	path string
}

func (s savedTable) Write(changes map[string][]byte) error {
	_ = s.Table.Write(changes)
	data, err := json.Marshal(s.Values)
	return errors.Join(err, os.WriteFile(s.path, data, 0o600))
}

// reopen starts again from the saved state.
func (f *fixture) reopen(state string) {
	f.table = &writertest.Table{Values: map[string][]byte{}}
	if data, err := os.ReadFile(state); err == nil {
		must(f.t, json.Unmarshal(data, &f.table.Values))
	}
	f.Writer = writer.New(savedTable{f.table, state}, config.Paths{})
	f.Rest = 0
}

// pass has every kind of write: the first creates, and the second also
// replaces, appends and removes.
func (f *fixture) pass(n int) []writer.Edit {
	version := strconv.Itoa(n)
	return []writer.Edit{
		f.report(version + "\n"),
		f.inProject("d"+version+"/new.md", writer.File{Content: "new\n"}),
		f.inProject("d"+strconv.Itoa(n-1)+"/new.md", writer.Remove{}),
		f.inVault("MEMORY.md", activeLine("a", version)),
		f.inVault("log.md", writer.Part{Key: version, Text: "entry " + version, Once: true, Insert: nextLine}),
	}
}

// TestVictim is the process that TestKill ends.
func TestVictim(t *testing.T) {
	args := strings.Split(os.Getenv("WRITER_VICTIM"), "\n")
	if len(args) != 5 {
		t.Skip("only run by TestKill")
	}
	f := &fixture{t: t, root: args[0], vault: args[1]}
	f.reopen(args[2])
	steps, _ := strconv.Atoi(args[3])
	f.OnStep(func() {
		if steps--; steps == 0 {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	})
	if args[4] == "undo" {
		f.undo("updated removed created updated updated", 2)
	} else {
		f.expect("updated created removed updated created", daemon, f.pass(2)...)
	}
}

func TestKill(t *testing.T) {
	for _, action := range []string{"apply", "undo"} {
		for step, killed := 1, true; killed; step++ {
			killed = false
			t.Run(fmt.Sprint(action, step), func(t *testing.T) {
				killed = killAndRecover(t, action, step)
				if !killed && step < 10 {
					t.Fatal("the victim should have had more steps")
				}
			})
		}
	}
}

func killAndRecover(t *testing.T, action string, step int) (killed bool) {
	f, state := repoFixture(t, nil), testenv.Dir(t)+"/state"
	testenv.Write(t, f.vault, map[string]string{"MEMORY.md": "# M\n", "log.md": "theirs\n"})
	f.reopen(state)
	f.expect("created created unchanged created created", daemon, f.pass(1)...)
	first := snapshot(t, f.root, f.vault)
	if action == "undo" {
		f.expect("updated created removed updated created", daemon, f.pass(2)...)
	}

	victim := exec.Command(os.Args[0], "-test.run=^TestVictim$")
	victim.Env = append(os.Environ(), "WRITER_VICTIM="+strings.Join([]string{f.root, f.vault, state, strconv.Itoa(step), action}, "\n"))
	out, err := victim.CombinedOutput()
	if killed = err != nil; killed && victim.ProcessState.ExitCode() != -1 {
		t.Fatalf("%v\n%s", err, out)
	}
	f.gitStatus("")

	f.reopen(state)
	if action == "apply" {
		report, err := f.Apply(t.Context(), f.pass(2), daemon)
		if must(t, errors.Join(err, report.Err())); strings.Contains(outcomes(report), "held") {
			t.Fatal("our own write was taken for someone's:", outcomes(report))
		}
		f.holds(f.vault, "log.md", "theirs\nentry 1\nentry 2\n")
		f.holds(f.vault, "MEMORY.md", "# M\n\n## Active Projects\n\n- **a**: 2\n")
	}
	for _, id := range []uint64{3, 2} {
		if report, err := f.Undo(t.Context(), id, false); !errors.Is(err, writer.ErrNothingToUndo) {
			must(t, errors.Join(err, report.Err()))
		}
	}
	sameFiles(t, snapshot(t, f.root, f.vault), first)
	f.expect("updated created removed updated created", user, f.pass(2)...)
	return killed
}

// brokenTable fails from a given write on, as on a full disk.
type brokenTable struct {
	*writertest.Table
	from int
}

func (b brokenTable) Write(changes map[string][]byte) error {
	if b.Writes+1 >= b.from {
		return syscall.ENOSPC
	}
	return b.Table.Write(changes)
}

func TestFailingTable(t *testing.T) {
	entry := writer.Part{Key: "a", Text: "our entry", Insert: nextLine}
	for name, c := range map[string]struct {
		from                  int
		meanwhile, next, want string
	}{
		"nothing is written without the journal": {1, "", "created", "theirs\nour entry\n"},
		"an unconfirmed write is recognised":     {2, "", "unchanged", "theirs\nour entry\n"},
		"also after an edit elsewhere":           {2, "edit\nour entry\n", "unchanged", "edit\nour entry\n"},
		"a torn append is repaired":              {2, "theirs\nour e", "created", "theirs\nour entry\n"},
	} {
		t.Run(name, func(t *testing.T) {
			f := plainFixture(t)
			f.write(f.vault, "log.md", "theirs\n")
			_, err := writer.New(brokenTable{f.table, c.from}, f.paths).Apply(t.Context(), []writer.Edit{f.inVault("log.md", entry)}, daemon)
			equal(t, errors.Is(err, syscall.ENOSPC), true)
			if c.meanwhile != "" {
				f.write(f.vault, "log.md", c.meanwhile)
			}
			f.expect(c.next, daemon, f.inVault("log.md", entry))
			f.holds(f.vault, "log.md", c.want)
			sets, _ := f.Journal(writer.Filter{})
			equal(t, len(sets), 1)
		})
	}
}
