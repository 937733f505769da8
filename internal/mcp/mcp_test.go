package mcp

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/brainsyncd/brainsyncd/internal/brief"
	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/rpc"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// world is a scratch home with a vault.
type world struct {
	*testing.T
	paths config.Paths
	vault string
}

func newWorld(t *testing.T) world {
	testenv.Home(t)
	paths, err := config.FindPaths()
	if err != nil {
		t.Fatal(err)
	}
	w := world{t, paths, testenv.Dir(t)}
	testenv.Write(t, filepath.Dir(paths.Config), map[string]string{"config.toml": fmt.Sprintf("second_brain_path = %q\n", w.vault)})
	testenv.Write(t, w.vault, map[string]string{
		"MEMORY.md":                   "# Memory\n\n## Active Projects\n",
		".obsidian/daily-notes.json":  `{"format":"dddd MMMM D"}`,
		"_decisions/refund-ledger.md": "# Keep a refund ledger\n\nEvery refund is a new row.\n",
	})
	return w
}

// project registers a repository in which an agent was just asked something.
func (w world) project(name, prompt string, private bool, files map[string]string) string {
	dir := testenv.Dir(w)
	testenv.Git(w, dir, "init", "-q", "-b", "main")
	testenv.Commit(w, dir, "Start "+name, files)
	testenv.Write(w, w.paths.Claude, map[string]string{"projects/p/" + name + ".jsonl": fmt.Sprintf(
		`{"type":"user","uuid":%[1]q,"sessionId":%[1]q,"cwd":%[2]q,"timestamp":%[3]q,"message":{"role":"user","content":%[4]q}}`+"\n",
		name, dir, time.Now().Format(time.RFC3339Nano), prompt)})
	for _, err := range []error{
		second(rpc.Do(w.Context(), w.paths, engine.Add, engine.Call{Dir: dir}, engine.AddRequest{Name: name, Private: &private})),
		second(rpc.Do(w.Context(), w.paths, engine.Sync, engine.Call{Dir: dir}, engine.SyncRequest{})),
	} {
		if err != nil {
			w.Fatal(err)
		}
	}
	return dir
}

func second[T any](_ T, err error) error { return err }

type agent struct {
	*testing.T
	*sdk.ClientSession
}

//nolint:staticcheck // clients with roots speak the revision before they were deprecated
func (w world) connect(dir string, roots ...*sdk.Root) agent {
	near, far := sdk.NewInMemoryTransports()
	_, err := newServer(Options{Paths: w.paths, Dir: dir}).Connect(w.Context(), far, nil)
	client, options := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil), &sdk.ClientSessionOptions{}
	if client.AddRoots(roots...); roots != nil {
		options.ProtocolVersion = "2025-11-25"
	}
	session, clientErr := client.Connect(w.Context(), near, options)
	if err != nil || clientErr != nil {
		w.Fatal(err, clientErr)
	}
	w.Cleanup(func() { _ = session.Close() })
	return agent{w.T, session}
}

// use calls a tool, and wants each part in the result, or not if it starts with "!".
func (a agent) use(tool, arguments string, parts ...string) string {
	a.Helper()
	result, err := a.CallTool(a.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		a.Errorf("%s: %v", tool, err)
		return ""
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError {
		text = "ERROR " + text
	}
	for _, part := range parts {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(text, part) == absent {
			a.Errorf("%s %s holds %q: %v, in\n%s", tool, arguments, part, absent, text)
		}
	}
	return text
}

func TestTheToolListCostsUnderAThousandTokens(t *testing.T) {
	a := newWorld(t).connect("/")
	list, err := a.ListTools(t.Context(), nil)
	encoded, _ := json.Marshal(list)
	// A vocabulary holds JSON's runs of signs, such as `":{"`, as one token each.
	merged := strings.NewReplacer(`":{"`, ":", `":["`, ":", `":"`, ":", `","`, ",", `"},"`, ",", `"}},"`, ",", `":`, ":", `{"`, "{", `,"`, ",").Replace(string(encoded))
	if tokens := max(brief.Tokens(merged), len(encoded)/3); err != nil || tokens >= 1000 || len(list.Tools) != 7 {
		t.Errorf("%d tools in %d bytes, about %d tokens: %v", len(list.Tools), len(encoded), tokens, err)
	}
	for _, kind := range notes.Kinds {
		if !strings.Contains(noteTool.arguments, `"`+string(kind)+`"`) {
			t.Errorf("the kind %s is not offered", kind)
		}
	}
}

func TestAnotherProjectsPromptsNeverReachTheAgent(t *testing.T) {
	w := newWorld(t)
	other := w.project("billing", "add a refund endpoint for zanzibar", false, nil)
	testenv.Write(t, w.vault, map[string]string{
		"_knowledge/projects/billing/work-log.md": "refund for zanzibar", "_memory/current-state.md": "refund for zanzibar",
		"_knowledge/projects/shop/gotchas.md": "A refund needs the till",
	})
	if all, err := rpc.Do(t.Context(), w.paths, engine.Search, engine.Call{Dir: other}, searchFor("zanzibar")); len(all) < 5 {
		t.Fatalf("the prompt should be in the trace, the daily note, MEMORY.md and the registry: %+v, %v", all, err)
	}
	a := w.connect(w.project("shop", "add a refund button", false, nil))
	a.use("search", `{"query":"refund zanzibar"}`, "session shop", "add a refund button", "_decisions/refund-ledger.md", "needs the till", "!zanzibar")
	a.use("checkpoint", `{}`, "add a refund button", "!zanzibar")
	a.use("checkpoint", fmt.Sprintf(`{"project":%q}`, other), "ERROR", "not in this project")

	private := w.connect(w.project("secret", "add a refund report", true, nil))
	private.use("search", `{"query":"refund"}`, "add a refund report", "!ledger")
	private.use("vault_relevant", `{"task":"refund ledger"}`, "ERROR", "private")
	private.use("checkpoint", `{}`, "!ledger")
	private.use("note", `{"notes":[{"kind":"fact","text":"Refunds take a day","propose":true}]}`, "Noted fact", "Not proposed", "!ERROR")
}

func searchFor(text string) (request engine.SearchRequest) {
	request.Text = text
	return request
}

func TestRelevantNotesLeaveOutDailyNotes(t *testing.T) {
	w := newWorld(t)
	w.project("billing", "add a refund ledger for zanzibar", false, nil)
	a := w.connect(w.project("shop", "add a button", false, nil))
	a.use("vault_relevant", `{"task":"refund ledger"}`, "Keep a refund ledger", filepath.Join(w.vault, "_decisions/refund-ledger.md"), "a new row", "!zanzibar")
}

func TestNotesReachTheirFilesAndAProposalWaitsForAPerson(t *testing.T) {
	w := newWorld(t)
	dir := w.project("shop", "add a button", false, nil)
	a := w.connect(dir)
	text := a.use("note", `{"notes":[{"kind":"next","text":"Publish the guide"},{"kind":"decision","text":"Store prices in cents","why":"no rounding","propose":true}]}`,
		"Noted next", "Noted decision", "Proposed as", "STATUS.md")
	if status := testenv.Read(t, dir, "STATUS.md"); !strings.Contains(status, "Publish the guide") {
		t.Errorf("STATUS.md:\n%s", status)
	}
	if approved, _ := filepath.Glob(filepath.Join(w.vault, "_decisions", "*")); len(approved) != 1 {
		t.Errorf("the vault's decisions: %v", approved)
	}
	id := strings.TrimSuffix(strings.Fields(text)[2], ":")
	a.use("note", fmt.Sprintf(`{"notes":[{"withdraws":%q}]}`, id), "Withdrew next")
	a.use("note", `{"notes":[{"kind":"fact","text":"The till is blue"},{"kind":"fact"}]}`, "ERROR", "note 2")
	a.use("note", `{"notes":[{"kind":"fact","text":"The till is blue","approve":true}]}`, "ERROR", "approve")
	a.use("search", `{"query":"till guide cents","kind":"note"}`, "Store prices in cents", "!till", "!guide")
	a.use("sync", `{}`, "No file needed a change.")
}

func TestParallelCallsNeedNoDaemon(t *testing.T) {
	w := newWorld(t)
	dir := w.project("shop", "add a button", false, nil)
	var calls sync.WaitGroup
	for i := range 8 {
		a := w.connect(dir)
		calls.Go(func() { a.use("note", fmt.Sprintf(`{"notes":[{"kind":"fact","text":"Till %d"}]}`, i), "Noted fact") })
	}
	calls.Wait()
	if all, err := rpc.Do(t.Context(), w.paths, engine.Notes, engine.Call{Dir: dir}, engine.NotesRequest{}); len(all) != 8 {
		t.Errorf("%d notes: %v", len(all), err)
	}
}

func TestTheCodeMapCitesFilesAndIsBounded(t *testing.T) {
	w := newWorld(t)
	files := map[string]string{"go.mod": "module shop\n", "till/till.go": "package till\n\nfunc Open() {}\n"}
	for i := range 120 {
		files[fmt.Sprintf("use/%s%d.go", strings.Repeat("long", 30), i)] = "package use\n\nimport \"shop/till\"\n\nvar _ = till.Open\n"
	}
	a := w.connect(w.project("shop", "add a button", false, files))
	a.use("code_map", `{"symbol":"Open"}`, "till/till.go:3: func Open()")
	a.use("code_map", `{"focus":["till"]}`, "till/till.go", "func Open()")
	a.use("code_map", `{"importers_of":"nowhere.go"}`, "ERROR", "not in the map")
	if text := a.use("code_map", `{"importers_of":"till"}`, "import till: 120", "(Cut here;"); len(text) > maxResult {
		t.Errorf("%d bytes", len(text))
	}
}

func TestRecommendationsCiteEvidenceAndWriteNothing(t *testing.T) {
	w := newWorld(t)
	dir := testenv.Repo(t, nil)
	if err := testenv.ReplayHistory(testenv.Shared(t, "transcripts", "history"), w.paths.Claude, dir); err != nil {
		t.Fatal(err)
	}
	w.connect(dir).use("recommendations", `{}`, "errcheck", " sessions, last on 2026-02-")
	if status := testenv.Git(t, dir, "status", "--short", "--ignored"); status != "" {
		t.Errorf("git status: %s", status)
	}
}

//nolint:staticcheck // as in connect
func TestTheClientsRootStandsInForAFolderThatIsNoProject(t *testing.T) {
	w := newWorld(t)
	shop, billing := w.project("shop", "add a button", false, nil), w.project("billing", "add an invoice", false, nil)
	w.connect(w.paths.Home).use("search", `{"query":"add"}`, "ERROR", "brainsyncd add")
	w.connect(w.paths.Home, &sdk.Root{URI: "file://" + shop}).use("search", `{"query":"add"}`, "add a button")
	w.connect(billing, &sdk.Root{URI: "file://" + shop}).use("search", `{"query":"add"}`, "add an invoice", "!button")
}
