// Package canvas writes diagrams as JSON Canvas 1.0, and merges them into
// canvases that a person has since rearranged.
package canvas

import (
	"crypto/sha256"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/diagram"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// item is a node or an edge. What we do not know of it is kept as it is.
type item struct {
	ID   string `json:"id"`
	Type string `json:"type,omitempty"`
	content
	X      *float64 `json:"x,omitempty"` // the format asks for integers, but not every editor listens
	Y      *float64 `json:"y,omitempty"`
	Width  *float64 `json:"width,omitempty"`
	Height *float64 `json:"height,omitempty"`

	Other jsontext.Value `json:",embed"`
}

// content is what an item says, apart from where it lies.
type content struct {
	Text     *string `json:"text,omitzero"`
	FromNode string  `json:"fromNode,omitempty"`
	FromSide string  `json:"fromSide,omitempty"`
	ToNode   string  `json:"toNode,omitempty"`
	ToSide   string  `json:"toSide,omitempty"`
	Label    string  `json:"label,omitempty"`
	Color    string  `json:"color,omitempty"`
}

func (it *item) box() diagram.Box {
	whole := func(n *float64) int {
		if n == nil {
			return 0
		}
		return int(*n)
	}
	return diagram.Box{X: whole(it.X), Y: whole(it.Y), Width: whole(it.Width), Height: whole(it.Height)}
}

func (it *item) place(b diagram.Box) {
	it.X, it.Y, it.Width, it.Height = new(float64(b.X)), new(float64(b.Y)), new(float64(b.Width)), new(float64(b.Height))
}

// sum fingerprints the content.
func (it *item) sum() string {
	c, text := it.content, ""
	if c.Text != nil {
		text, c.Text = *c.Text, nil
	}
	return hash(text, c)[:8]
}

func hash(values ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, values...)))
}

// idOf makes an id in the shape of Obsidian's own.
func idOf(parts ...any) string { return hash(parts...)[:16] }

type colour struct {
	role          diagram.Role
	code, meaning string
}

var colours = []colour{
	{diagram.Client, "1", "red: client"},
	{diagram.Gateway, "2", "orange: start-up or gateway"},
	{diagram.External, "3", "yellow: outside service"},
	{diagram.Backend, "4", "green: backend"},
	{diagram.Storage, "5", "cyan: data"},
	{diagram.Security, "6", "purple: auth"},
}

// draw turns a diagram that is laid out into nodes, the groups lowest, and edges.
func draw(d *diagram.Diagram) (nodes, edges []item) {
	add := func(it item, b diagram.Box) {
		it.place(b)
		nodes = append(nodes, it)
	}
	for _, band := range d.Bands {
		add(item{ID: idOf("band", band.Label), Type: "group", content: content{Label: markdown.OneLine(band.Label)}}, band.Box)
	}
	var legend []string
	for _, c := range colours {
		if slices.ContainsFunc(d.Nodes, func(n diagram.Node) bool { return n.Role == c.role }) {
			legend = append(legend, c.meaning)
		}
	}
	bounds, height := d.Bounds(), 150
	if d.About != "" {
		height += 60
	}
	add(item{ID: idOf("title"), Type: "text", content: content{Text: card("##", d.Title, markdown.Clip(d.About, 200), d.Note, "Colours – "+strings.Join(legend, "; ")+".")}},
		diagram.Box{X: bounds.X, Y: bounds.Y - height - 80, Width: 1000, Height: height})
	for _, n := range d.Nodes {
		it := item{ID: idOf("node", n.ID), Type: "text", content: content{Text: card("####", n.Title, n.Lines...)}}
		if i := slices.IndexFunc(colours, func(c colour) bool { return c.role == n.Role }); i >= 0 {
			it.Color = colours[i].code
		}
		add(it, n.Box)
	}
	from, to := "bottom", "top"
	if d.Across {
		from, to = "right", "left"
	}
	for _, e := range d.Edges {
		edges = append(edges, item{ID: idOf("edge", e.From, e.To), content: content{
			FromNode: idOf("node", e.From), FromSide: from, ToNode: idOf("node", e.To), ToSide: to, Label: markdown.OneLine(e.Label),
		}})
	}
	return nodes, edges
}

func card(level, title string, lines ...string) *string {
	text := level + " " + markdown.Escape(title)
	for _, line := range lines {
		if line != "" {
			text += "\n" + markdown.Escape(line)
		}
	}
	return &text
}
