package engine

import (
	"context"

	"github.com/brainsyncd/brainsyncd/internal/brain/architecture"
	"github.com/brainsyncd/brainsyncd/internal/brain/diagram"
	"github.com/brainsyncd/brainsyncd/internal/codemap"
)

const drawingKey = "/view/drawing"

// Drawing is a project's architecture, laid out.
type Drawing struct {
	*diagram.Diagram
	Languages []codemap.Language `json:"languages,omitempty"`
	Endpoints int                `json:"endpoints"`
	Models    int                `json:"models"`
}

// DrawingRequest asks for the last drawing or, with Fresh, for a new one.
type DrawingRequest struct {
	Fresh bool `json:"fresh,omitempty"`
}

// ViewDrawing is the operation of Engine.ViewDrawing.
var ViewDrawing = define("view.drawing", (*Engine).ViewDrawing).repeatable()

// ViewDrawing returns the architecture, or nil if none was drawn yet. No pass
// draws it, so a project that nobody looks at is not mapped for this.
func (e *Engine) ViewDrawing(ctx context.Context, call Call, request DrawingRequest) (drawing *Drawing, err error) {
	p, err := e.rootedAt(call.Dir)
	if err != nil {
		return nil, err
	}
	table := e.store.Table(cacheTable)
	if !request.Fresh {
		_, err = table.Load(p.ID+drawingKey, &drawing)
		return drawing, err
	}
	j, err := e.beginIn(ctx, call, p)
	if err != nil {
		return nil, err
	}
	defer j.end()
	m, err := j.codeMap()
	if err != nil {
		return nil, err
	}
	drawing = &Drawing{architecture.Overview(m), m.Languages, len(m.Endpoints), len(m.Models)}
	return drawing, table.Save(p.ID+drawingKey, drawing)
}
