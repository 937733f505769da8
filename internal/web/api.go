package web

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/rpc"
)

const maxRequestSize = 1 << 20

type operation func(ctx context.Context, paths config.Paths, call engine.Call, body io.Reader) (json.RawMessage, error)

// operations is all that the page can ask for.
func operations() map[string]operation {
	return map[string]operation{
		"projects": reading(engine.ViewProjects),
		"project":  reading(engine.ViewProject),
		"timeline": reading(engine.ViewTimeline),
		"advice":   reading(engine.ViewAdvice),
		"drawing":  reading(engine.ViewDrawing),
		"refresh":  reading(engine.RefreshView),
		"search":   reading(engine.Search),
		"changes":  reading(engine.Changes),

		"generate": writing(engine.GenerateSkills),
		"dismiss":  writing(engine.DismissSkill),
		"restore":  writing(engine.RestoreSkill),
		"review":   writing(engine.VaultReview),
		"undo":     writing(engine.Undo),
		"resume":   writing(engine.Resume),
	}
}

func reading[Request, Result any](op engine.Op[Request, Result]) operation {
	return func(ctx context.Context, paths config.Paths, call engine.Call, body io.Reader) (json.RawMessage, error) {
		var request Request
		if err := json.NewDecoder(body).Decode(&request); err != nil {
			return nil, engine.Usagef("the request is not valid: %v", err)
		}
		return rpc.Do(ctx, paths, encoded(op), call, request)
	}
}

// encoded leaves an operation's result as JSON, so the daemon's answer is only handed on.
func encoded[Request, Result any](op engine.Op[Request, Result]) engine.Op[Request, json.RawMessage] {
	run := func(e *engine.Engine, ctx context.Context, call engine.Call, request Request) (json.RawMessage, error) {
		result, err := op.Run(e, ctx, call, request)
		if err != nil {
			return nil, err
		}
		return json.Marshal(result)
	}
	return engine.Op[Request, json.RawMessage]{Name: op.Name, Run: run, Repeatable: op.Repeatable}
}

// writing makes an operation act in the present, and finish even if the page is closed.
func writing[Request, Result any](op engine.Op[Request, Result]) operation {
	return func(ctx context.Context, paths config.Paths, call engine.Call, body io.Reader) (json.RawMessage, error) {
		return reading(op)(context.WithoutCancel(ctx), paths, engine.Call{Dir: call.Dir}, body)
	}
}

func (s *Server) endpoint(run operation) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var result json.RawMessage
		dir, err := s.folderOf(r.URL.Query().Get("project"))
		if err == nil {
			result, err = run(r.Context(), s.Paths, engine.Call{Dir: dir, AsOf: s.AsOf}, http.MaxBytesReader(w, r.Body, maxRequestSize))
		}
		status := http.StatusOK
		if err != nil {
			failure := engine.Classify(err)
			if status = http.StatusInternalServerError; failure.Usage {
				status = http.StatusBadRequest
			}
			result, _ = json.Marshal(failure)
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(result)))
		w.WriteHeader(status)
		_, _ = w.Write(result) // a page that left needs no answer
	}
}

// folderOf turns a project's id into its root, so the page never names a folder to work in.
func (s *Server) folderOf(id string) (string, error) {
	if id == "" {
		return s.Paths.Home, nil
	}
	registry, err := project.LoadRegistry(s.Paths.Registry())
	if err != nil {
		return "", err
	}
	p, ok := registry.Registered.ByID(id)
	if !ok {
		return "", fmt.Errorf("no registered project has the id %q", id)
	}
	return p.Root, nil
}
