package search

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
	"github.com/brainsyncd/brainsyncd/store"
)

var epoch = time.Unix(1_770_000_000, 0)

type fixture struct {
	Index
	t     interface{ Fatal(...any) }
	store *store.Store
	added int
}

func newFixture(t interface {
	Fatal(...any)
	Cleanup(func())
}) *fixture {
	db, err := store.OpenScratch()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return &fixture{Index: Index{"p", db.Table("search"), db.Trace("p")}, t: t, store: db}
}

// add numbers events from 0, one a minute. They are prompts unless they say otherwise.
func (f *fixture) add(events ...event.Event) {
	var batch event.Batch
	for _, e := range events {
		e.ID, e.Time = fmt.Sprint(f.added), epoch.Add(time.Duration(f.added)*time.Minute)
		if f.added++; e.Kind == "" {
			e.Kind = event.Prompt
		}
		batch.Add("p", e)
	}
	if err := f.store.Commit(batch); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) find(q Query) []Hit {
	hits, err := Find([]Index{f.Index}, q, nil)
	if err != nil {
		f.t.Fatal(err)
	}
	return hits
}

func (f *fixture) ids(q Query) string {
	var ids []string
	for _, hit := range f.find(q) {
		ids = append(ids, hit.Event.ID)
	}
	return strings.Join(ids, " ")
}

func TestWordsMatchInAnySpellingAndScript(t *testing.T) {
	for _, c := range []struct{ text, query, want string }{
		{"the migrations were failing", "migration fails", "the [migrations] were [failing]"},
		{"call parseHTTPHeader first", "http header", "call parse[HTTPHeader] first"},
		{"see user_account.py", "UserAccount", "see [user]_[account].py"},
		{"Correção da validação", "correcao", "[Correção] da validação"},
		{"Исправить Ошибку", "ошибку", "Исправить [Ошибку]"},
		{"修复数据库连接错误", "数据库", "修复[数据库]连接错误"},
		{"ログイン画面のbugを直す", "画面 bug", "ログイン[画面]の[bug]を直す"},
		{"猫と犬", "犬", "猫と[犬]"},
		{"데이터베이스를 고치다", "데이터베이스", "[데이터베이스]를 고치다"},
		{"the kubernetes rollout", "kubern", "the [kubernetes] rollout"},
	} {
		f := newFixture(t)
		f.add(event.Event{Summary: c.text}, event.Event{Summary: "数字 else"})
		if hits := f.find(Query{Text: c.query}); len(hits) != 1 || hits[0].Snippet.Render("[", "]") != c.want {
			t.Errorf("%q in %q: got %+v", c.query, c.text, hits)
		}
	}
}

func TestAnUnfinishedWordIsCompleted(t *testing.T) {
	f := newFixture(t)
	f.add(event.Event{Summary: "the port"}, event.Event{Summary: "the portal"})
	if done, typing := f.ids(Query{Text: "port"}), f.ids(Query{Text: "port", Typing: true}); done != "0" || typing != "0 1" {
		t.Errorf("got %q, and while typing %q", done, typing)
	}
}

func TestManyCompletionsOfOneWordDoNotOutweighBothWords(t *testing.T) {
	f := newFixture(t)
	f.add(event.Event{Summary: "parse the parent's partial params in parallel"}, event.Event{Summary: "list all of the static params"})
	if got := f.ids(Query{Text: "static par", Typing: true}); got != "1 0" {
		t.Errorf("got %q", got)
	}
}

func TestASessionIsOneHitAndCountsAllItsWords(t *testing.T) {
	f := newFixture(t)
	f.add(event.Event{Session: "a", Summary: "fix the tide"}, event.Event{Session: "a", Summary: "tide again"})
	if err := f.Update(); err != nil {
		t.Fatal(err)
	}
	f.add(event.Event{Session: "a", Summary: "now for the export"}, event.Event{Session: "b", Summary: "export"})
	if hits := f.find(Query{Text: "tide export"}); len(hits) != 2 || hits[0].Event.Session != "a" {
		t.Errorf("got %+v", hits)
	}
}

func TestFilters(t *testing.T) {
	f := newFixture(t)
	f.add(
		event.Event{Summary: "tide a", Source: event.Claude},
		event.Event{Summary: "tide b", Source: event.Codex, Kind: event.Command, Outcome: event.Failed},
		event.Event{Summary: "tide c", Source: event.Git, Kind: event.Commit},
		event.Event{Summary: "tide d", Source: event.Self, Kind: event.Custom},
	)
	for want, filter := range map[string]Filter{
		"0 1 2": {},
		"2":     {Kinds: []event.Kind{event.Commit}},
		"0":     {Sources: []event.Source{event.Claude}},
		"1":     {Failed: true},
		"1 2":   {Since: epoch.Add(time.Minute)},
		"0 1":   {Until: epoch.Add(time.Minute)},
	} {
		found := strings.Fields(f.ids(Query{Text: "tide", Filter: filter}))
		if got := strings.Join(slices.Sorted(slices.Values(found)), " "); got != want {
			t.Errorf("%+v: got %q, want %q", filter, got, want)
		}
	}
}

func TestHowAnIndexGrewDoesNotMatter(t *testing.T) {
	text := rapid.StringMatching(`([a-c]{1,3}[0-9]? ){1,12}`)
	property.Check(t, func(t *rapid.T) {
		grown, whole := newFixture(t), newFixture(t)
		query := rapid.StringMatching(`[a-c]{1,2}`).Draw(t, "query")
		holders := map[string]bool{}
		for _, batch := range rapid.SliceOfN(rapid.SliceOfN(text, 1, 8), 1, 10).Draw(t, "batches") {
			for _, summary := range batch {
				grown.add(event.Event{Summary: summary})
				whole.add(event.Event{Summary: summary})
				if slices.Contains(strings.Fields(summary), query) {
					holders[summary] = true
				}
			}
			if err := grown.Update(); err != nil {
				t.Fatal(err)
			}
		}
		q := Query{Text: query, Limit: MaxLimit}
		if got, want := grown.ids(q), whole.ids(q); len(holders) > 0 && (got != want || len(strings.Fields(got)) != len(holders)) {
			t.Fatalf("got %q, want %q, which should be %d", got, want, len(holders))
		}
	})
}

func TestARareWordIsFoundInAnOldSegment(t *testing.T) {
	f := newFixture(t)
	events := make([]event.Event, maxSegmentDocs+100)
	for i := range events {
		events[i].Summary = fmt.Sprint("common n", i%5000)
	}
	events[7].Summary = "common needle"
	f.add(events...)
	if hits := f.find(Query{Text: "common needle"}); hits[0].Event.ID != "7" || len(hits) != 10 {
		t.Errorf("got %+v", hits)
	}
	if m, _ := f.manifest(); len(m.Segments) != 2 {
		t.Errorf("got %+v", m)
	}
}

func TestVaultNotesFollowTheirFiles(t *testing.T) {
	f, root := newFixture(t), testenv.Dir(t)
	vault := Vault{Root: root, Table: f.Table}
	f.Index = vault.Index()
	expect := func(query, want string) {
		t.Helper()
		if err := vault.Refresh(); err != nil {
			t.Fatal(err)
		}
		if got := f.ids(Query{Text: query}); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
	testenv.Write(t, root, map[string]string{"a/Tides.md": "\ufeffNeap\r\nand spring", "b.md": "harbour", ".trash/c.md": "neap"})
	expect("neap", "a/Tides.md")
	expect("tide", "a/Tides.md")
	testenv.Write(t, root, map[string]string{"a/Tides.md": "ebb"})
	expect("neap", "")
	expect("ebb", "a/Tides.md")
	if err := os.Remove(filepath.Join(root, "b.md")); err != nil {
		t.Fatal(err)
	}
	expect("harbour", "")
}

func TestAFailureComesWithItsFix(t *testing.T) {
	command := func(session, line string, outcome event.Outcome) event.Event {
		return event.Event{Kind: event.Command, Session: session, Summary: line, Outcome: outcome}
	}
	f := newFixture(t)
	f.add(
		command("a", "npm test | tail", event.Failed), command("b", "npm test", event.Passed), command("a", "ls", event.Passed),
		event.Event{Kind: event.Edit, Session: "a", Summary: "db.js", Outcome: event.Passed},
		command("a", "npm run migrate", event.Passed), command("a", "npm test", event.Passed),
	)
	failure := f.find(Query{Text: "test", Filter: Filter{Failed: true}})[0].Event
	fix, err := FixOf(f.store.Trace("p"), &failure)
	if want := "Then: edited db.js; ran `npm run migrate`; `npm test` passed"; err != nil || fix.Describe() != want {
		t.Errorf("got %+v, %v", fix, err)
	}
}

// The queries are model-written, from each session's prompts alone, before any ranking was seen.
func TestHalfRememberedWordsFindTheirSession(t *testing.T) {
	f, paths := newFixture(t), config.Paths{Claude: testenv.Dir(t)}
	if err := testenv.ReplayHistory(testenv.Shared(t, "transcripts", "history"), paths.Claude, "/code/cli"); err != nil {
		t.Fatal(err)
	}
	if _, err := transcript.Scan(t.Context(), transcript.Options{Paths: paths, Projects: project.Set{{ID: "p", Root: "/code/cli"}}, Sink: f.store}); err != nil {
		t.Fatal(err)
	}
	found := 0
	for line := range strings.Lines(testenv.Read(t, "testdata", "queries.tsv")) {
		session, query, _ := strings.Cut(line, "\t")
		if slices.ContainsFunc(f.find(Query{Text: query, Limit: 3}), func(h Hit) bool { return strings.HasPrefix(h.Event.Session, session) }) {
			found++
		}
	}
	if t.Logf("%d of 30 in the top 3", found); found < 24 {
		t.Fail()
	}
}

func FuzzSnippet(f *testing.F) {
	f.Add("parseHTTPHeader 数据库 "+strings.Repeat("é", 200)+" end", "http 数据 end")
	f.Add(strings.Repeat("数据库", 90)+"错误", "错误")
	f.Fuzz(func(t *testing.T, text, query string) {
		line := snippetOf(&event.Event{Summary: strings.ToValidUTF8(text, "")}, wordsOf(query)).Render("", "")
		if !utf8.ValidString(line) || len(line) > 2*snippetSize || strings.Contains(line, "\n") {
			t.Errorf("got %q", line)
		}
	})
}

func TestCopiesOfOneEventHideNoOther(t *testing.T) {
	f := newFixture(t)
	for range 500 {
		f.add(event.Event{Kind: event.Custom, Summary: "deploy"})
	}
	f.add(event.Event{Kind: event.Commit, Summary: "Make the deploy wait for the migration"})
	if hits := f.find(Query{Text: "deploy"}); len(hits) != 2 || hits[1].Event.Kind != event.Commit {
		t.Errorf("got %v, want one copy and the commit", hits)
	}
}

// A term is a key of the store, which refuses one of over 32 KB.
func TestABlobDoesNotBreakTheIndex(t *testing.T) {
	f := newFixture(t)
	f.add(event.Event{Summary: "the dump " + strings.Repeat("f0", 20_000) + "Q"})
	if hits := f.find(Query{Text: "dump"}); len(hits) != 1 {
		t.Errorf("got %d hits, want 1", len(hits))
	}
}
