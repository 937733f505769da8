package store

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

var epoch = time.Unix(1_770_000_000, 0)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openTemp(t *testing.T) *Store {
	s := must(Open(filepath.Join(t.TempDir(), "trace.db")))
	t.Cleanup(func() { s.Close() })
	return s
}

func add(s *Store, events ...event.Event) {
	var batch event.Batch
	batch.Add("p", events...)
	must(0, s.Commit(batch))
}

func all(s *Store) []event.Event { return must(event.Collect(s.Trace("p"), event.Query{}, 0)) }

func numbered(n int) event.Event {
	return event.Event{ID: strconv.Itoa(n), Kind: event.Custom, Time: epoch.Add(time.Duration(n) * time.Second), Summary: "number " + strconv.Itoa(n)}
}

func TestEveryFieldSurvives(t *testing.T) {
	var want event.Event
	value := reflect.ValueOf(&want).Elem()
	for i := range value.NumField() {
		name := value.Type().Field(i).Name
		switch field := value.Field(i); field.Kind() {
		case reflect.String:
			field.SetString(strings.Repeat(name, 40))
		case reflect.Bool:
			field.SetBool(true)
		case reflect.Int:
			field.SetInt(25_000)
		case reflect.Struct:
			field.Set(reflect.ValueOf(epoch.Add(time.Microsecond)))
		default:
			if field.Type().Elem().Kind() == reflect.Uint8 {
				field.SetBytes([]byte(`{"a":1}`))
			} else {
				field.Set(reflect.ValueOf([]string{name, "", "é"}))
			}
		}
	}
	s := openTemp(t)
	add(s, want)
	if got := all(s); !reflect.DeepEqual(got, []event.Event{want}) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestAnyOrderGivesOneTrace(t *testing.T) {
	copies := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) event.Event {
		return event.Event{
			ID:      rapid.StringMatching(`[a-f]`).Draw(t, "id"),
			Kind:    rapid.SampledFrom([]event.Kind{event.Command, event.Edit}).Draw(t, "kind"),
			Time:    epoch.Add(time.Duration(rapid.IntRange(0, 2).Draw(t, "time")) * time.Second),
			Session: rapid.StringMatching(`[xy]{0,2}`).Draw(t, "session"),
			Outcome: rapid.SampledFrom([]event.Outcome{"", event.Failed}).Draw(t, "outcome"),
		}
	}), 1, 20)
	property.Check(t, func(t *rapid.T) {
		events := copies.Draw(t, "events")
		together, singly := must(OpenScratch()), must(OpenScratch())
		defer together.Close()
		defer singly.Close()
		add(together, events...)
		for _, e := range rapid.Permutation(slices.Concat(events, events)).Draw(t, "order") {
			add(singly, e)
		}
		got := all(singly)
		if want := all(together); !reflect.DeepEqual(got, want) {
			t.Fatalf("got  %v\nwant %v", got, want)
		}
		for _, e := range events {
			if kept := got[slices.IndexFunc(got, func(k event.Event) bool { return k.ID == e.ID })]; e.Failed() && !kept.Failed() {
				t.Fatalf("%s lost its outcome", e.ID)
			}
		}
	})
}

func TestScanAgreesWithAList(t *testing.T) {
	kinds := []event.Kind{event.Command, event.Prompt, event.Commit}
	var list event.List
	for n := range 1500 {
		e := numbered(n)
		e.Kind = kinds[n*n%7%3]
		list = append(list, e)
	}
	s := openTemp(t)
	add(s, list...)
	bound := rapid.OneOf(rapid.Just(time.Time{}), rapid.Map(rapid.IntRange(-5, 1505), func(n int) time.Time { return numbered(n).Time }))
	property.Check(t, func(t *rapid.T) {
		q := event.Query{
			Kinds: rapid.SliceOfN(rapid.SampledFrom(kinds), 0, 2).Draw(t, "kinds"),
			Since: bound.Draw(t, "since"), Until: bound.Draw(t, "until"), NewestFirst: rapid.Bool().Draw(t, "newest"),
		}
		if got, want := must(event.Collect(s.Trace("p"), q, 0)), must(event.Collect(list, q, 0)); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %d events, want %d", len(got), len(want))
		}
	})
}

func TestSerialsFollowArrival(t *testing.T) {
	s := openTemp(t)
	add(s, numbered(9))
	add(s, numbered(1), numbered(2))
	must(0, s.Commit(event.Batch{Retract: map[string][]string{"p": {"1", "unknown"}}}))
	trace := s.Trace("p")
	var got []string
	must(0, trace.After(0, func(serial uint64, e *event.Event) bool {
		got = append(got, fmt.Sprint(serial, ":", e.ID))
		return true
	}))
	if want := []string{"1:9", "3:2"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if _, ok, _ := trace.At(2); ok {
		t.Error("a retracted event is still at its serial")
	}
	if custom, commits := must(trace.Revision()), must(trace.Revision(event.Commit)); custom != 4 || commits != 0 {
		t.Errorf("revisions are %d and %d, want 4 and 0", custom, commits)
	}
}

func TestNothingNewWritesNothing(t *testing.T) {
	s := openTemp(t)
	batch := event.Batch{Cursors: map[string][]byte{"file": []byte("12"), "gone": nil}}
	batch.Add("p", numbered(1))
	must(0, s.Commit(batch))
	before := must(os.ReadFile(s.path))
	must(0, s.Commit(batch))
	must(0, s.Table("other").Write(map[string][]byte{"absent": nil}))
	if !bytes.Equal(before, must(os.ReadFile(s.path))) {
		t.Error("the file changed")
	}
}

func TestTableWalksAPrefixInOrder(t *testing.T) {
	table := openTemp(t).Table("t")
	changes := map[string][]byte{"a": {1}, "c": {}}
	var want, got []string
	for n := range 700 {
		want = append(want, fmt.Sprintf("b/%03d", n))
		changes[want[n]] = []byte(want[n])
	}
	must(0, table.Write(changes))
	must(0, table.Each("b/", func(key string, value []byte) bool {
		got = append(got, string(value))
		return key == string(value)
	}))
	if !slices.Equal(got, want) {
		t.Errorf("visited %d keys, want %d in order", len(got), len(want))
	}
	if must(table.Get("c")) == nil || must(table.Get("d")) != nil {
		t.Error("an empty value and a missing one must differ")
	}
}

func TestABadWriteSparesItsGroup(t *testing.T) {
	s := openTemp(t)
	var writers sync.WaitGroup
	for n := range 200 {
		writers.Go(func() {
			add(s, numbered(n))
			if s.Table("t").Write(map[string][]byte{"": {1}}) == nil {
				t.Error("an empty key was accepted")
			}
		})
	}
	writers.Wait()
	if got := len(all(s)); got != 200 {
		t.Errorf("kept %d of 200 events", got)
	}
}

func TestSecondOpenIsBusy(t *testing.T) {
	if _, err := Open(openTemp(t).path); !errors.Is(err, ErrBusy) {
		t.Errorf("got %v", err)
	}
}

func TestNewerFormatIsRefusedByName(t *testing.T) {
	s := openTemp(t)
	must(0, s.update(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, []byte("2")) }))
	must(0, s.Close())
	if _, err := Open(s.path); err == nil || !strings.Contains(err.Error(), "has format 2") || errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestAcknowledgedEventsSurviveKill(t *testing.T) {
	if path := os.Getenv("STORE_TO_FILL"); path != "" {
		s := must(Open(path))
		for n := len(all(s)); ; n++ {
			batch := event.Batch{Cursors: map[string][]byte{"count": []byte(strconv.Itoa(n + 1))}}
			batch.Add("p", numbered(n))
			must(0, s.Commit(batch))
			fmt.Println(n + 1)
		}
	}
	path := filepath.Join(t.TempDir(), "trace.db")
	for round := range 10 {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "STORE_TO_FILL="+path)
		lines := bufio.NewScanner(must(child.StdoutPipe()))
		must(0, child.Start())
		acknowledged := 0
		for seen := 0; lines.Scan(); seen++ {
			if acknowledged = must(strconv.Atoi(lines.Text())); seen == round {
				must(0, child.Process.Kill())
			}
		}
		_ = child.Wait()
		s := must(Open(path))
		kept, cursor := len(all(s)), string(must(s.Cursor("count")))
		if kept < acknowledged || cursor != strconv.Itoa(kept) {
			t.Fatalf("acknowledged %d, kept %d, cursor at %s", acknowledged, kept, cursor)
		}
		must(0, s.Close())
	}
}

// Enough events to split blocks and chunks, added and retracted in any order.
func TestTheTraceAgreesWithAMap(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		s, want := must(OpenScratch()), map[string]event.Event{}
		defer s.Close()
		for range rapid.IntRange(1, 8).Draw(t, "batches") {
			batch := event.Batch{Retract: map[string][]string{}}
			first, stride := rapid.IntRange(0, 900).Draw(t, "first"), rapid.IntRange(1, 5).Draw(t, "stride")
			retract := rapid.Bool().Draw(t, "retract")
			for n := range rapid.IntRange(1, 700).Draw(t, "count") {
				e := numbered(first + n*stride)
				if e.Detail = strings.Repeat("x", n%50*n%7*900); retract {
					batch.Retract["p"] = append(batch.Retract["p"], e.ID)
					delete(want, e.ID)
				} else if batch.Add("p", e); len(e.Detail) >= len(want[e.ID].Detail) {
					want[e.ID] = e
				}
			}
			must(0, s.Commit(batch))
		}
		q := event.Query{NewestFirst: rapid.Bool().Draw(t, "newest")}
		got := must(event.Collect(s.Trace("p"), q, 0))
		if !reflect.DeepEqual(got, must(event.Collect(event.List(slices.Collect(maps.Values(want))), q, 0))) {
			t.Fatalf("got %d events, want %d", len(got), len(want))
		}
		bySerial := 0
		must(0, s.Trace("p").After(0, func(uint64, *event.Event) bool { bySerial++; return true }))
		if bySerial != len(want) {
			t.Fatalf("the log holds %d events, want %d", bySerial, len(want))
		}
	})
}

func TestIDsWithOneHashStayApart(t *testing.T) {
	seen := map[uint64]string{}
	for n := 0; ; n++ {
		id := fmt.Sprintf("%x", sha256.Sum256([]byte(strconv.Itoa(n))))
		other, collides := seen[refOf(id, 0)]
		if seen[refOf(id, 0)] = id; !collides {
			continue
		}
		s := openTemp(t)
		for _, id := range []string{id, other, id, other} {
			add(s, event.Event{ID: id, Kind: event.Custom, Time: epoch})
		}
		if got := len(all(s)); got != 2 {
			t.Errorf("kept %d of 2 events", got)
		}
		return
	}
}
