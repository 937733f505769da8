package web_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/daemon"
	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/rpc"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/web"
	"github.com/brainsyncd/brainsyncd/store"
)

// site is a scratch home with a dashboard.
type site struct {
	testing.TB
	paths config.Paths
	url   string
	stop  func()
}

func newSite(t testing.TB) *site {
	testenv.Home(t)
	paths, err := config.FindPaths()
	must(t, err)
	s := &site{TB: t, paths: paths}
	s.serve(time.Time{})
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// background runs work until the test ends, or stop is called.
func (s *site) background(work func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := work(ctx); err != nil {
			s.Error(err)
		}
	}()
	stop = func() { cancel(); <-done }
	s.Cleanup(stop)
	return stop
}

func (s *site) serve(asOf time.Time) {
	server, err := web.Listen(web.Options{Paths: s.paths, AsOf: asOf})
	must(s, err)
	s.url, s.stop = server.URL(), s.background(server.Serve)
}

func (s *site) startDaemon() {
	s.background(func(ctx context.Context) error { return daemon.Run(ctx, daemon.Options{Paths: s.paths}) })
	testenv.Eventually(s, "the daemon", func() bool { return do(s, s.paths.Home, engine.Status, engine.None{}).Daemon != nil })
}

func do[Request, Result any](s *site, dir string, op engine.Op[Request, Result], request Request) Result {
	s.Helper()
	result, err := rpc.Do(context.Background(), s.paths, op, engine.Call{Dir: dir}, request)
	must(s, err)
	return result
}

// add registers a new repository that holds files.
func (s *site) add(name string, files map[string]string) project.Project {
	root := filepath.Join(s.paths.Home, "code", name)
	must(s, os.MkdirAll(root, 0o755))
	testenv.Git(s, root, "init", "-q", "-b", "main")
	testenv.Commit(s, root, "Start "+name, files)
	return do(s, root, engine.Add, engine.AddRequest{}).Project
}

// store puts events in a project's trace. The daemon must be down.
func (s *site) store(p project.Project, events ...event.Event) {
	for i := range events {
		events[i].ID = rand.Text()
	}
	db, err := store.Open(s.paths.Store())
	must(s, err)
	defer db.Close()
	must(s, db.Commit(event.Batch{Events: map[string][]event.Event{p.ID: events}}))
}

func (s *site) useVault() string {
	return do(s, s.paths.Home, engine.VaultUse, engine.VaultUseRequest{Path: filepath.Join(s.paths.Home, "vault"), Init: true}).Vault
}

func (s *site) exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// files describes every file in the home but for our own data.
func (s *site) files() string {
	var list strings.Builder
	must(s, filepath.Walk(s.paths.Home, func(path string, info os.FileInfo, err error) error {
		if path == s.paths.Data {
			return filepath.SkipDir
		}
		if err == nil && !info.IsDir() {
			fmt.Fprintln(&list, path, info.Size(), info.ModTime())
		}
		return err
	}))
	return list.String()
}

// tides is a small web service.
var tides = map[string]string{
	"go.mod":  "module example.com/tides\n\ngo 1.24\n",
	"TODO.md": "- [ ] Cache the harbour list\n",
	"main.go": "package main\n\nimport \"example.com/tides/api\"\n\nfunc main() { api.Serve() }\n",
	"api/api.go": `package api

import (
	"net/http"

	"example.com/tides/storage"
)

func Serve() {
	http.HandleFunc("GET /tides", list)
	http.HandleFunc("POST /tides", list)
	http.HandleFunc("GET /harbours", list)
}

func list(http.ResponseWriter, *http.Request) { storage.Load() }
`,
	"storage/storage.go": "package storage\n\nfunc Load() {}\n",
}

// session is an agent's work that ends in a failing test.
func session(id, request string, at time.Time) []event.Event {
	events := []event.Event{
		{Kind: event.Prompt, Summary: request},
		{Kind: event.Command, Summary: "ls storage", Outcome: event.Passed},
		{Kind: event.Edit, Summary: "storage/storage.go", Outcome: event.Passed},
		{Kind: event.Command, Summary: "go test ./...", Outcome: event.Failed, Errors: []string{"--- FAIL: TestNeapTide"}},
	}
	for i := range events {
		events[i].Source, events[i].Session, events[i].Time = event.Claude, id, at.Add(time.Duration(i)*time.Millisecond)
	}
	return events
}
