package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

// The operations on the code map. Each maps the checkout that the call came from, as it is now.
var (
	MapJSON      = define("map.json.zst", (*Engine).MapJSON).repeatable()
	MapOverview  = define("map.overview", (*Engine).MapOverview).repeatable()
	MapSymbol    = define("map.symbol", (*Engine).MapSymbol).repeatable()
	MapImporters = define("map.importers", (*Engine).MapImporters).repeatable()
	MapOutline   = define("map.outline", (*Engine).MapOutline).repeatable()
)

// codeMap maps the project's main checkout.
func (j *job) codeMap() (*codemap.Map, error) { return j.mapAt(j.project.Root) }

func (j *job) mapAt(root string) (*codemap.Map, error) {
	var table codemap.Table
	if j.registered {
		slot := "/map/"
		if root != j.project.Root { // worktrees come and go, so they share one cache
			slot = "/worktree-map/"
		}
		table = tablePart{j.data.Table(cacheTable), j.project.ID + slot}
	}
	m, err := codemap.Build(j.ctx, root, table)
	if err != nil {
		return nil, err
	}
	m.Name = j.project.Name
	return m, nil
}

func withMap[Result any](ctx context.Context, e *Engine, call Call, answer func(*job, *codemap.Map) (Result, error)) (result Result, err error) {
	j, err := e.begin(ctx, call, anyProject)
	if err != nil {
		return result, err
	}
	defer j.end()
	m, err := j.mapAt(j.checkout)
	if err != nil {
		return result, err
	}
	return answer(j, m)
}

// MapJSON gives CODEBASE-MAP.json, compressed with zstd: a monorepo's is too large to hold as it is.
func (e *Engine) MapJSON(ctx context.Context, call Call, _ None) ([]byte, error) {
	return withMap(ctx, e, call, func(_ *job, m *codemap.Map) ([]byte, error) {
		var packed bytes.Buffer
		packer, err := zstd.NewWriter(&packed, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
		if err != nil {
			return nil, err
		}
		err = errors.Join(m.WriteJSON(packer), packer.Close())
		return packed.Bytes(), err
	})
}

// Overview is a code map without its files.
type Overview struct {
	Name        string               `json:"name"`
	Description string               `json:"description,omitempty"`
	Languages   []codemap.Language   `json:"languages"`
	Stack       []codemap.Role       `json:"stack"`
	Commands    []codemap.Command    `json:"commands"`
	EntryPoints []codemap.EntryPoint `json:"entry_points"`
	Endpoints   []codemap.Endpoint   `json:"endpoints"`
	Models      []codemap.Model      `json:"models"`
	Problems    []codemap.Problem    `json:"problems,omitempty"`
	Unparsed    []string             `json:"unparsed,omitempty"`
}

// MapOverview gives the stack, the endpoints and the models.
func (e *Engine) MapOverview(ctx context.Context, call Call, _ None) (Overview, error) {
	return withMap(ctx, e, call, func(_ *job, m *codemap.Map) (Overview, error) {
		return Overview{m.Name, m.Description, m.Languages, m.Roles(), m.Commands, m.EntryPoints, m.Endpoints, m.Models, m.Problems, m.Unparsed}, nil
	})
}

// SymbolRequest asks where a name, or Type.method, is defined.
type SymbolRequest struct {
	Name  string `json:"name"`
	Limit int    `json:"limit,omitempty"` // 0 means DefaultSymbolLimit
}

// DefaultSymbolLimit is how many definitions are listed unless a request says otherwise.
const DefaultSymbolLimit = 30

// SymbolList answers a SymbolRequest.
type SymbolList struct {
	Symbols  []codemap.Symbol `json:"symbols"`
	Exact    bool             `json:"exact"` // else these are names like the one asked for
	Omitted  int              `json:"omitted,omitempty"`
	Unparsed []string         `json:"unparsed,omitempty"`
}

// MapSymbol finds definitions.
func (e *Engine) MapSymbol(ctx context.Context, call Call, request SymbolRequest) (SymbolList, error) {
	if strings.TrimSpace(request.Name) == "" || request.Limit < 0 {
		return SymbolList{}, Usagef("give a symbol's name, and no limit below 1")
	}
	return withMap(ctx, e, call, func(_ *job, m *codemap.Map) (SymbolList, error) {
		found, exact := m.Symbols(request.Name)
		shown := min(len(found), cmp.Or(request.Limit, DefaultSymbolLimit))
		return SymbolList{append([]codemap.Symbol{}, found[:shown]...), exact, len(found) - shown, m.Unparsed}, nil
	})
}

// ImportersRequest asks who uses a file, or any file below a folder.
type ImportersRequest struct {
	Path string `json:"path"` // absolute, from the call's folder, from the root, or the end of a path
}

// ImporterList answers an ImportersRequest.
type ImporterList struct {
	Importers []codemap.Importer `json:"importers"`
	Unparsed  []string           `json:"unparsed,omitempty"`
}

// MapImporters lists the files that use a file.
func (e *Engine) MapImporters(ctx context.Context, call Call, request ImportersRequest) (ImporterList, error) {
	if request.Path == "" {
		return ImporterList{}, Usagef("give a file or a folder")
	}
	return withMap(ctx, e, call, func(j *job, m *codemap.Map) (ImporterList, error) {
		files, err := j.findMapped(m, request.Path)
		return ImporterList{append([]codemap.Importer{}, m.Importers(files)...), m.Unparsed}, err
	})
}

func (j *job) findMapped(m *codemap.Map, name string) ([]*codemap.File, error) {
	full := name
	if !filepath.IsAbs(name) {
		full = filepath.Join(j.call.Dir, name)
	}
	if rel, ok := project.Below(j.checkout, project.Resolve(full)); ok {
		if files, err := m.Find(rel); err == nil {
			return files, nil
		}
	}
	return m.Find(name)
}

// OutlineRequest asks for the code that matters most.
type OutlineRequest struct {
	Tokens int      `json:"tokens,omitempty"` // 0 means DefaultOutlineTokens
	Focus  []string `json:"focus,omitempty"`  // files or folders to centre on, in place of recent work
}

// DefaultOutlineTokens is an outline's budget unless a request sets one.
const DefaultOutlineTokens = 2000

// MapOutline ranks the code by what is being worked on, and outlines as much as the budget allows.
func (e *Engine) MapOutline(ctx context.Context, call Call, request OutlineRequest) (codemap.Outline, error) {
	if request.Tokens < 0 {
		return codemap.Outline{}, Usagef("the budget of tokens must be above 0")
	}
	return withMap(ctx, e, call, func(j *job, m *codemap.Map) (codemap.Outline, error) {
		weights := map[string]float64{}
		for _, name := range request.Focus {
			files, err := j.findMapped(m, name)
			if err != nil {
				return codemap.Outline{}, err
			}
			for _, f := range files {
				weights[f.Path] += 1 / float64(len(files))
			}
		}
		var err error
		if len(weights) == 0 {
			weights, err = j.recentWork()
		}
		return m.Outline(cmp.Or(request.Tokens, DefaultOutlineTokens), weights), err
	})
}

// recentWork weighs files by the trace. Uncommitted files count as edited just now.
func (j *job) recentWork() (map[string]float64, error) {
	if j.registered {
		j.catchUp()
	} else {
		j.warn(j.readGit()) // all transcripts would have to be read, for each request
	}
	weights, err := codemap.Activity(j.trace, j.now)
	if status, statusErr := git.ReadStatus(j.ctx, j.checkout); statusErr == nil && j.call.AsOf.IsZero() { // a plain folder has none
		for _, change := range status.Changes {
			weights[strings.TrimPrefix(change.Path, j.project.Origin.Subfolder+"/")] += min(1, 10/float64(len(status.Changes)))
		}
	}
	return weights, err
}
