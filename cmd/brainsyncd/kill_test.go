package main

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

var kills = flag.Int("kills", 4, "how many times TestKill ends brainsyncd in the middle of its work")

// killing is the state of TestKill.
type killing struct {
	*home
	round        int
	acknowledged []string // the summaries that the trace must hold, once each
}

// work is something to be killed in: prepare gives it something to do, and returns its command.
type work struct {
	name    string
	prepare func(*killing) []string
}

var works = []work{
	{"ingest", func(k *killing) []string {
		session := testenv.Session{Home: k.dir, Root: k.app, ID: fmt.Sprint("s", k.round)}
		var turns strings.Builder
		for n := range 150 {
			prompt := fmt.Sprintf("Add column %d to table %d", n, k.round)
			turns.WriteString(session.Turn(n, time.Now().AddDate(0, 0, -40), prompt, "go test ./...", ""))
			k.acknowledged = append(k.acknowledged, prompt)
		}
		testenv.Append(k, session.Path(), turns.String())
		k.ship()
		return []string{"log", "-n", "1"}
	}},
	{"sync", func(k *killing) []string {
		k.ship()
		return []string{"sync"}
	}},
	{"undo", func(k *killing) []string {
		k.ship()
		k.run("sync")
		return []string{"undo"}
	}},
	{"compaction", func(k *killing) []string {
		secret := fmt.Sprintf("zanzibar-%d-", k.round)
		k.run("record", "call", secret)
		return []string{"forget", "--yes", "--text", secret}
	}},
}

func (k *killing) ship() {
	subject := fmt.Sprintf("feat: add report %d in full", k.round)
	k.commit(subject)
	k.acknowledged = append(k.acknowledged, subject)
}

// TestKill sends SIGKILL to the daemon, or to a command that works without one,
// at a random point of each kind of work. Only kills that come before the
// command has ended count.
func TestKill(t *testing.T) {
	t.Parallel()
	k := &killing{home: newHome(t).addApp()}
	random := rand.New(rand.NewPCG(9, 9))
	lasts, hits := map[string]time.Duration{}, map[string]int{}
	for n := 0; n < *kills; k.round++ {
		w, withDaemon := works[n%len(works)], (n+n/len(works))%2 == 1
		kind := fmt.Sprintf("%s, daemon %t", w.name, withDaemon)
		delay := time.Minute // the first run of a kind shows how long it takes
		if last, known := lasts[kind]; known {
			delay = time.Duration(random.Int64N(int64(last)))
		}
		if took, hit := k.killDuring(w, withDaemon, delay); hit {
			n, hits[kind] = n+1, hits[kind]+1
		} else {
			lasts[kind] = took
		}
		if t.Failed() {
			t.Fatalf("in round %d (%s), %v after the start", k.round, kind, delay)
		}
	}
	stored := map[string]int{}
	for _, e := range k.events() {
		stored[e.Summary]++
	}
	for _, summary := range k.acknowledged {
		if stored[summary] != 1 {
			t.Errorf("%q is stored %d times", summary, stored[summary])
		}
	}
	t.Logf("%d rounds, %d events checked, kills: %v", k.round, len(k.acknowledged), hits)
}

func (k *killing) killDuring(w work, withDaemon bool, delay time.Duration) (took time.Duration, hit bool) {
	var victim *exec.Cmd
	heirs, inherited, err := os.Pipe() // it ends when the victim and all its children have
	k.check(err)
	defer heirs.Close()
	if withDaemon {
		victim = k.command("run")
		victim.ExtraFiles = []*os.File{inherited}
		k.startAsDaemon(victim)
	}
	args := w.prepare(k)
	command, ended := k.command(args...), make(chan struct{})
	if !withDaemon {
		victim, command.ExtraFiles = command, []*os.File{inherited}
	}
	stopRecording := k.keepRecording(withDaemon)
	start := time.Now()
	k.check(command.Start())
	k.check(inherited.Close())
	go func() {
		_ = command.Wait() // it may fail with its daemon
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(delay):
		hit = true
	}
	took = time.Since(start)
	_ = victim.Process.Signal(syscall.SIGKILL)
	<-ended
	stopRecording()
	k.check(heirs.SetReadDeadline(time.Now().Add(time.Minute)))
	if _, err := io.ReadAll(heirs); err != nil {
		k.Errorf("a child outlived the kill: %v", err)
	}
	k.expectWholeFiles()
	k.expectRecovery(args)
	return took, hit && (withDaemon || !command.ProcessState.Exited())
}

// keepRecording records one event, and with a daemon goes on until it is stopped.
func (k *killing) keepRecording(goOn bool) (stop func()) {
	var recorder sync.WaitGroup
	stopped := make(chan struct{})
	record := func(n int) {
		text := fmt.Sprintf("reading %d.%d", k.round, n)
		if out, err := k.command("record", "reading", text).CombinedOutput(); err != nil {
			k.Errorf("record: %v: %s", err, out)
		}
		k.acknowledged = append(k.acknowledged, text)
	}
	record(0)
	recorder.Go(func() {
		for n := 1; goOn; n++ {
			select {
			case <-stopped:
				return
			default:
				record(n)
			}
		}
	})
	return func() {
		close(stopped)
		recorder.Wait()
	}
}

// outputs returns every file that brainsyncd may have written outside its data folder.
func (k *killing) outputs() map[string]string {
	files := k.files(k.dir)
	maps.DeleteFunc(files, func(path, _ string) bool {
		return strings.HasPrefix(path, k.data) || strings.Contains(path, "/.git/") && filepath.Base(path) != "exclude" || filepath.Ext(path) == ".jsonl"
	})
	return files
}

var shippedLine = regexp.MustCompile(`(?i)add report \d*( in full)?`)

func (k *killing) expectWholeFiles() {
	for path, content := range k.outputs() {
		if filepath.Ext(path) != ".md" && filepath.Base(path) != "exclude" {
			continue
		}
		if !strings.HasSuffix(content, "\n") || strings.Count(content, "<!-- brainsyncd:") < strings.Count(content, "<!-- /brainsyncd:") {
			k.Errorf("%s is torn:\n%s", path, content)
		}
		seen := map[string]bool{}
		for line := range strings.Lines(content) {
			shipped := shippedLine.FindStringSubmatch(line)
			if shipped != nil && shipped[1] == "" || seen[line] && (shipped != nil || line[0] == '/' || strings.HasPrefix(line, "## ")) {
				k.Errorf("%s has a torn or doubled line %q:\n%s", path, line, content)
			}
			seen[line] = true
		}
	}
	if memory, daily := k.memory(), k.dailyNotes(); strings.Count(memory, "**app**") > 1 || strings.Count(daily, "sync from app") > 1 ||
		!strings.HasSuffix(memory, "\n## People\n\nKept by hand.\n") {
		k.Errorf("the vault has\n%s\n%s", memory, daily)
	}
}

// expectRecovery does what a person would: asks to forget again, and goes on working.
func (k *killing) expectRecovery(args []string) {
	if args[0] == "forget" {
		k.run(args...)
		for path, content := range k.files(k.data) {
			if strings.Contains(content, args[len(args)-1]) {
				k.Errorf("%s still holds what was to be forgotten", path)
			}
		}
	}
	k.round++
	k.ship()
	k.run("sync")
	k.expectWholeFiles()
	latest := fmt.Sprintf("report %d in full", k.round)
	if changelog := matching(k.app + "/CHANGELOG.md"); !strings.Contains(changelog, latest) || !strings.Contains(k.dailyNotes(), "sync from app") {
		k.Errorf("the outputs have stopped:\n%s\n%s", changelog, k.dailyNotes())
	}
	if s := k.status(); s.Faults != nil || s.Projects[0].Faults != nil || s.Projects[0].Held != nil {
		k.Errorf("status has a fault:\n%s", k.run("status"))
	}
	for path := range k.outputs() {
		if strings.HasSuffix(path, ".tmp") {
			k.Errorf("%s was left behind", path)
		}
	}
	if changes := testenv.Git(k, k.app, "status", "--porcelain"); changes != "" {
		k.Errorf("git status shows\n%s", changes)
	}
}
