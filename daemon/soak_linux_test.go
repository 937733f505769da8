package daemon

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/store"
)

var (
	soakProjects = flag.Int("soak.projects", 2, "how many projects the soak tests register")
	soakStep     = flag.Int("soak.step", 45, "how many days the clock moves at a time in the simulated year")
	soakStorms   = flag.Duration("soak.storms", 2*time.Second, "how long the storms last")
)

// Linking pprof turns on the allocation profile, whose table of stacks grows by
// megabytes. The program does not link it.
func init() { runtime.MemProfileRate = 0 }

// usage is what the process holds while the daemon rests.
type usage struct {
	HeapKB, ResidentKB, PeakKB, Goroutines, Threads, Descriptors, Watches int
	// Resident besides the heap: the gaps between its objects, and the runtime's own tables.
	GapsKB, RuntimeKB int
	// Of the store: its file, and the bytes in the tables that must not grow with age.
	StoreKB, WriterKB, CacheKB, CursorsKB, Events int
}

func (m *machine) measure(when string) usage {
	var memory runtime.MemStats
	// A late hint may start a pass at any moment, which shows as a heap that has grown.
	for before := uint64(0); before == 0 || memory.HeapAlloc > before+before/20; {
		before = memory.HeapAlloc
		m.rest()
		runtime.GC() // the second, in FreeOSMemory, empties the pools
		debug.FreeOSMemory()
		runtime.ReadMemStats(&memory)
	}
	u := usage{HeapKB: int(memory.HeapAlloc >> 10), Goroutines: runtime.NumGoroutine()}
	u.GapsKB, u.RuntimeKB = int(memory.HeapInuse-memory.HeapAlloc)>>10, int(memory.Sys-memory.HeapSys)>>10
	resident, peak := ownMemory()
	u.ResidentKB, u.PeakKB = int(resident>>10), int(peak>>10)
	u.Threads, _ = runtime.ThreadCreateProfile(nil)
	descriptors, _ := filepath.Glob("/proc/self/fdinfo/*")
	for _, path := range descriptors {
		info, _ := os.ReadFile(path)
		u.Descriptors, u.Watches = u.Descriptors+1, u.Watches+strings.Count(string(info), "inotify wd:")
	}
	m.measureStore(&u)
	m.Logf("%s: %+v", when, u)
	return u
}

func (m *machine) measureStore(u *usage) {
	// Reading the store into this process would raise its peak, and so what the runtime keeps.
	path := filepath.Join(m.TempDir(), "copy.db")
	m.check(exec.Command("cp", m.paths.Store(), path).Run())
	info, err := os.Stat(path)
	m.check(err)
	u.StoreKB = int(info.Size() >> 10)
	copied, err := store.Open(path)
	m.check(err)
	defer copied.Close()
	for size, table := range map[*int]store.Table{&u.WriterKB: copied.Table("writer"), &u.CacheKB: copied.Table(store.Cache), &u.CursorsKB: copied.Cursors()} {
		m.check(table.Each("", func(key string, value []byte) bool {
			*size += len(key) + len(value)
			return true
		}))
		*size >>= 10
	}
	for _, p := range ask(m, engine.Status, m.paths.Home, engine.None{}).Projects {
		m.check(copied.Trace(p.ID).Scan(event.Query{}, func(*event.Event) bool {
			u.Events++
			return true
		}))
	}
}

// awaitFlat measures until the last burst has been dealt with. It allows for
// noise that does not grow with time.
func (m *machine) awaitFlat(early usage) (late usage) {
	// A project has its root, five folders in .git, its transcripts and memory, and four for a skill.
	folders := 5 + 12**soakProjects
	testenv.Eventually(m, fmt.Sprintf("the process to be as it was: %+v", early), func() bool {
		late = m.measure("at the end")
		return late.HeapKB <= early.HeapKB*5/4+1024 && late.Goroutines <= early.Goroutines+2 &&
			late.Descriptors <= early.Descriptors+2 && late.Watches <= folders &&
			late.GapsKB+late.RuntimeKB <= early.GapsKB+early.RuntimeKB+2048
	})
	return late
}

func (m *machine) addProjects() []string {
	roots := make([]string, *soakProjects)
	for i := range roots {
		roots[i] = m.addProject(fmt.Sprintf("app%02d", i))
	}
	return roots
}

func (m *machine) turn(s testenv.Session, n int) {
	command, failure := "go test ./...", ""
	if n%3 == 0 {
		command, failure = "python report.py", "bash: python: command not found"
	}
	testenv.Append(m, s.Path(), s.Turn(n, m.now(), fmt.Sprintf("Add column %d to the report", n), command, failure))
}

func TestAYearLeavesOnlyWhatIsMeantToBeKept(t *testing.T) {
	const day, retained = 24 * time.Hour, 90
	m := startMachine(t)
	roots := m.addProjects()
	random := rand.New(rand.NewPCG(1, 1))
	worked := map[string]int{}
	transcripts := map[string]time.Time{}
	var early usage
	for days := 0; days < 365; days += *soakStep {
		// The first project is worked on at every step, the others at one in five.
		for i, root := range roots {
			if i > 0 && random.IntN(5) > 0 {
				continue
			}
			worked[root]++
			session := testenv.Session{Home: m.paths.Home, Root: root, ID: fmt.Sprintf("s%d-%d", i, days)}
			for n := range 10 {
				m.turn(session, n)
			}
			transcripts[session.Path()] = m.now()
			m.commit(root, fmt.Sprintf("feat: add report %d", days))
			m.edit(root, "README.md", fmt.Sprintf("# Reports\n\nThere are %d.\n", days))
		}
		m.rest()
		m.await(m.dailyNote(), fmt.Sprintf("report %d", days))
		if quarter := days / 91; quarter != (days-*soakStep)/91 {
			if u := m.measure(fmt.Sprint("day ", days)); quarter == 2 {
				early = u
			}
		}
		m.jump(time.Duration(*soakStep) * day)
		for path, written := range transcripts {
			if m.now().Sub(written) > 30*day { // as Claude Code does
				m.check(os.Remove(path))
				delete(transcripts, path)
			}
		}
	}
	testenv.Eventually(t, "old file changes and undo entries to go", func() bool {
		limit := m.now().Add(-(retained + 1) * day)
		changes := m.events(roots[0], event.Change)
		sets := ask(m, engine.Changes, roots[0], engine.ChangesRequest{All: true})
		return len(changes) > 0 && changes[0].Time.After(limit) && len(sets) > 0 && sets[len(sets)-1].Time.After(limit)
	})
	late := m.awaitFlat(early)
	if late.WriterKB > early.WriterKB*3/2+64 || late.CacheKB > early.CacheKB*3/2+64 || late.CursorsKB > early.CursorsKB*3/2+64 ||
		late.StoreKB > early.StoreKB*3/2+1024+(late.Events-early.Events)/2 {
		t.Errorf("the store grew from %+v to %+v", early, late)
	}
	for _, root := range roots {
		if got, want := len(m.events(root, event.Commit, event.Prompt, event.Command)), 1+21*worked[root]; got != want {
			t.Errorf("%s has %d commits, prompts and commands, want %d", root, got, want)
		}
	}
	if got := testenv.Git(t, roots[0], "status", "--porcelain"); got != "M README.md" {
		t.Errorf("git status has more than the last edit:\n%s", got)
	}
	testenv.Git(t, roots[0], "fsck", "--strict")
	m.expectNoFault()
}

func TestStormsLeaveNothingBehind(t *testing.T) {
	m := startMachine(t)
	roots := m.addProjects()
	random := rand.New(rand.NewPCG(2, 2))
	kept := map[string]int{}
	flood := func(dir string) {
		files := map[string]string{}
		for i := range 600 {
			files[fmt.Sprintf("d%d/f%d.txt", i%30, i)] = "text"
		}
		testenv.Write(t, dir, files)
		m.check(os.RemoveAll(dir))
	}
	storms := []func(root string, n int){
		func(root string, n int) { flood(filepath.Join(root, fmt.Sprint("generated", n))) },
		func(root string, _ int) { flood(filepath.Join(root, "build")) },
		func(_ string, n int) { flood(filepath.Join(m.vault, fmt.Sprint("import", n))) },
		func(root string, n int) {
			for i := range 200 {
				m.edit(root, "README.md", fmt.Sprintf("# Draft %d.%d\n", n, i))
			}
			m.commit(root, fmt.Sprintf("feat: add report %d", n))
			kept[root]++
		},
		func(root string, n int) {
			session := testenv.Session{Home: m.paths.Home, Root: root, ID: filepath.Base(root)}
			for i := range 50 {
				m.turn(session, n*50+i)
			}
			kept[root] += 100
		},
		func(root string, n int) {
			for i := range 10 {
				ask(m, engine.Record, root, engine.RecordRequest{ID: fmt.Sprint(n, "-", i), Time: m.now(), Type: "deploy", Text: fmt.Sprint("release ", n)})
			}
			kept[root] += 10
		},
		func(root string, _ int) {
			ask(m, engine.Remove, root, engine.RemoveRequest{})
			ask(m, engine.Add, root, engine.AddRequest{})
		},
	}
	for _, root := range roots { // so that each has its folder of transcripts, with its watch
		m.turn(testenv.Session{Home: m.paths.Home, Root: root, ID: filepath.Base(root)}, -1)
		kept[root] = 3
	}
	const parts = 6
	var measured []usage
	for part, n := 1, 0; part <= parts; part++ {
		for end := time.Now().Add(*soakStorms / parts); time.Now().Before(end); n++ {
			storms[n%len(storms)](roots[random.IntN(len(roots))], n)
			time.Sleep(min(time.Second, *soakStorms/100))
		}
		measured = append(measured, m.measure(fmt.Sprintf("after %d storms", n)))
	}
	m.awaitFlat(measured[1])

	for _, root := range roots {
		if got := len(m.events(root, event.Commit, event.Prompt, event.Command, event.Custom)); got != kept[root] {
			t.Errorf("%s has %d commits, prompts, commands and records, want %d", root, got, kept[root])
		}
	}
	m.expectNoFault()
}
