package store

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

func numberedRange(from, to int) (events []event.Event) {
	for n := from; n < to; n++ {
		events = append(events, numbered(n))
	}
	return events
}

var damages = map[string]func([]byte) []byte{
	"flipped bit": func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("number 77"), []byte("number 76")) },
	"truncated":   func(b []byte) []byte { return b[:6*os.Getpagesize()] },
	"cut short":   func(b []byte) []byte { return b[:100] },
	"emptied":     func([]byte) []byte { return nil },
	"zeroed":      func(b []byte) []byte { clear(b[2*os.Getpagesize():]); return b },
	"overwritten": func(b []byte) []byte { return bytes.Repeat([]byte("x"), len(b)) },
}

// damagedStore has 3,000 events in its backup, and since then a note, a decision and a cursor.
func damagedStore(t *testing.T, damage func([]byte) []byte) (path string, damaged []byte) {
	s := openTemp(t)
	add(s, numberedRange(0, 3000)...)
	must(0, s.Table(Cache).Save("stale", 1))
	must(0, s.Backup(epoch))
	add(s, event.Event{ID: "note", Kind: event.Note, Source: event.User, Time: epoch})
	must(0, s.Table(Decisions).Save("dismissed", true))
	must(0, s.Cursors().Save("past what the backup holds", 1))
	must(0, s.Close())
	damaged = damage(must(os.ReadFile(s.path)))
	must(0, os.WriteFile(s.path, damaged, 0o600))
	return s.path, damaged
}

func openRepaired(t *testing.T, path string) *Store {
	s := must(Open(path))
	t.Cleanup(func() { s.Close() })
	if err := s.Verify(); err != nil && !errors.Is(err, ErrDamaged) {
		t.Fatal(err)
	}
	must(s.Repair())
	return s
}

func TestADamagedStoreIsSetAsideAndRebuilt(t *testing.T) {
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			path, damaged := damagedStore(t, damage)
			s := openRepaired(t, path)
			if got := len(all(s)); got != 3001 || must(s.Table(Decisions).Get("dismissed")) == nil {
				t.Errorf("got %d of 3001 events, or lost the decision", got)
			}
			if len(must(s.Cursors().Keys("")))+len(must(s.Table(Cache).Keys(""))) > 0 {
				t.Error("a cursor or a cached value outlived the events behind it")
			}
			if aside := s.SetAside(); len(aside) != 1 || !bytes.Equal(must(os.ReadFile(aside[0])), damaged) {
				t.Errorf("set aside: %v", aside)
			}
			add(s, numbered(5000))
		})
	}
}

func TestAnyZeroedPageLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 25 {
		path, _ := damagedStore(t, func(b []byte) []byte {
			page := 2 + random.IntN((len(b)-growthStep)/os.Getpagesize()-2)
			clear(b[page*os.Getpagesize():][:os.Getpagesize()])
			return b
		})
		if got := len(all(openRepaired(t, path))); got != 3001 {
			t.Fatalf("got %d of 3001 events", got)
		}
	}
}

func TestWithoutABackupDamageCostsOnlyItsBlock(t *testing.T) {
	path, _ := damagedStore(t, func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("number 1500"), []byte("number 15oo")) })
	must(0, os.WriteFile(path+".backup", []byte("no better"), 0o600))
	if got := len(all(openRepaired(t, path))); got < 2800 || got > 3000 {
		t.Errorf("got %d of 3001 events", got)
	}
}

func TestDamageNeverReachesTheBackup(t *testing.T) {
	path, _ := damagedStore(t, damages["flipped bit"])
	before := must(os.ReadFile(path + ".backup"))
	s := must(Open(path))
	defer s.Close()
	if err := s.Backup(time.Now()); !errors.Is(err, ErrDamaged) || !bytes.Equal(before, must(os.ReadFile(path+".backup"))) {
		t.Errorf("got %v", err)
	}
}

func TestCompactionErasesAndLosesNoConcurrentWrite(t *testing.T) {
	s := openTemp(t)
	secret := event.Event{ID: "secret", Kind: event.Prompt, Time: epoch, Summary: string(bytes.Repeat([]byte("hush "), 500_000))}
	add(s, secret)
	must(0, s.Commit(event.Batch{Retract: map[string][]string{"p": {"secret"}}}))
	if !must(s.Wasteful()) {
		t.Error("not wasteful before")
	}
	var writers sync.WaitGroup
	for n := range 100 {
		writers.Go(func() { add(s, numbered(n)) })
		if n%20 == 0 {
			must(0, s.Compact())
		}
	}
	writers.Wait()
	if bytes.Contains(must(os.ReadFile(s.path)), []byte("hush")) || must(s.Wasteful()) {
		t.Error("the deleted event is still in the file")
	}
	if _, err := Open(s.path); !errors.Is(err, ErrBusy) {
		t.Errorf("the new file is not locked: %v", err)
	}
	if got, last := len(all(s)), must(s.Trace("p").LastSerial()); got != 100 || last != 101 {
		t.Errorf("%d events, last serial %d", got, last)
	}
}
