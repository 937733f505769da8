package writer_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

func TestAppenderLosesNoLine(t *testing.T) {
	f := plainFixture(t)
	f.expect("created", daemon, f.inVault("day.md", seeded(writer.Block("a", "start"), "")))
	const lines = 300
	appender := exec.Command("sh", "-c", fmt.Sprintf(`i=0; while [ $i -lt %d ]; do echo "line $i" >> day.md; i=$((i+1)); sleep 0.002; done`, lines))
	appender.Dir = f.vault
	must(t, appender.Start())
	done := make(chan error, 1)
	go func() { done <- appender.Wait() }()

	replaced := 0
	for ; len(done) == 0; replaced++ {
		report, err := f.Apply(t.Context(), []writer.Edit{f.inVault("day.md", writer.Block("a", strconv.Itoa(replaced)))}, daemon)
		must(t, errors.Join(err, report.Err()))
		if report.ID == 0 {
			equal(t, outcomes(report), "held:busy")
			replaced--
		}
	}
	must(t, <-done)
	text := testenv.Read(t, f.vault, "day.md")
	for i := range lines {
		equal(t, strings.Count(text, fmt.Sprintf("line %d\n", i)), 1)
	}
	if replaced < 5 {
		t.Fatalf("only %d replacements raced with the appender", replaced)
	}
}

// The hook's calls for one replacement are: journalled, about to write, staged, renamed.
func TestWriteAtTheLastMomentSurvives(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("reaches the replaced file through /proc")
	}
	for _, flag := range []int{os.O_APPEND, os.O_TRUNC} {
		for moment := 1; moment <= 4; moment++ {
			f := plainFixture(t)
			f.expect("created", daemon, f.inVault("day.md", seeded(writer.Block("a", "one"), "")))
			old, err := os.Open(f.vault + "/day.md")
			must(t, err)
			step := 0
			f.OnStep(func() {
				if step++; step == moment {
					file, err := os.OpenFile(fmt.Sprintf("/proc/self/fd/%d", old.Fd()), os.O_WRONLY|flag, 0)
					must(t, err)
					_, err = file.WriteString("theirs\n")
					must(t, errors.Join(err, file.Close()))
				}
			})
			if edit := f.inVault("day.md", writer.Block("a", "two")); flag == os.O_APPEND {
				f.expect("updated", daemon, edit)
				f.holds(f.vault, "day.md", writer.Block("a", "two").Text+"theirs\n")
			} else {
				f.expect("held:busy", daemon, edit)
				f.holds(f.vault, "day.md", "theirs\n")
			}
			must(t, old.Close())
		}
	}
}

func TestFileThatIsOpenForWritingIsNotReplaced(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can tell")
	}
	f := plainFixture(t)
	f.Wait = 20 * time.Millisecond
	f.expect("created", daemon, f.inVault("day.md", seeded(writer.Block("a", "one"), "")))
	file, err := os.OpenFile(f.vault+"/day.md", os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	f.expect("held:busy", daemon, f.inVault("day.md", writer.Block("a", "two")))
	equal(t, f.table.Writes, 2) // the attempt is not journalled
	must(t, file.Close())
	f.expect("updated", daemon, f.inVault("day.md", writer.Block("a", "two")))
}

func TestSharedFileMustRestBeforeItIsReplaced(t *testing.T) {
	f := plainFixture(t)
	f.Rest, f.Wait = time.Hour, 10*time.Millisecond
	f.write(f.vault, "day.md", "mine\n")
	f.expect("created", daemon, f.inVault("day.md", writer.Block("a", "one"))) // an append need not wait
	f.expect("held:busy", daemon, f.inVault("day.md", writer.Block("a", "two")))
	must(t, os.Chtimes(f.vault+"/day.md", time.Time{}, time.Now().Add(-2*time.Hour)))
	f.expect("updated", daemon, f.inVault("day.md", writer.Block("a", "two")))
}

func TestLockFileIsHonoured(t *testing.T) {
	f := plainFixture(t)
	f.Wait = 10 * time.Millisecond
	lock, err := os.Create(f.vault + "/day.md.lock")
	must(t, err)
	must(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	edit := f.inVault("day.md", seeded(writer.Block("a", "one"), ""))
	f.expect("held:busy created", daemon, edit, f.report("1\n"))
	must(t, lock.Close())
	f.expect("created", daemon, edit)
}

func TestProjectsShareAVaultAndARepository(t *testing.T) {
	files := map[string]string{}
	for i := range 6 {
		files[strconv.Itoa(i)+"/a"] = ""
	}
	f := repoFixture(t, files)
	f.write(f.vault, "MEMORY.md", "# M\n")
	var all sync.WaitGroup
	for i := range len(files) {
		all.Go(func() {
			name := strconv.Itoa(i)
			for _, text := range []string{"early", "late"} {
				edits := []writer.Edit{{
					Target: writer.Target{Place: writer.Project, Root: f.root + "/" + name, Path: "R.md", Project: name}, Change: writer.File{Content: text},
				}}
				if text == "early" || i%2 == 0 {
					edits = append(edits, f.inVault("MEMORY.md", activeLine(name, text)))
				}
				if report, err := f.Apply(t.Context(), edits, daemon); err != nil || len(report.Changed()) != len(edits) {
					t.Error(outcomes(report), err, report.Err())
				}
			}
		})
	}
	all.Wait()
	memory := testenv.Read(t, f.vault, "MEMORY.md")
	equal(t, [2]int{strings.Count(memory, "early"), strings.Count(memory, "late")}, [2]int{3, 3})
	f.gitStatus("")
	sets, err := f.Journal(writer.Filter{})
	must(t, err)
	equal(t, len(sets), 12)
}
