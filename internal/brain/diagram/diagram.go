// Package diagram lays out a small directed graph in layers. It knows no file
// format: canvases, Mermaid and the dashboard all draw from it.
package diagram

import "slices"

// Role is the part that a node plays, which decides its colour.
type Role string

// The roles.
const (
	Client   Role = "client"
	Gateway  Role = "gateway"
	External Role = "external"
	Backend  Role = "backend"
	Storage  Role = "storage"
	Security Role = "security"
	Plain    Role = "plain"
)

// Box is a rectangle, from its top left corner.
type Box struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

// Overlaps reports whether two boxes share any area.
func (b Box) Overlaps(o Box) bool {
	return b.X < o.X+o.Width && o.X < b.X+b.Width && b.Y < o.Y+o.Height && o.Y < b.Y+b.Height
}

// Grown is the box with a margin on every side.
func (b Box) Grown(margin int) Box {
	return Box{b.X - margin, b.Y - margin, b.Width + 2*margin, b.Height + 2*margin}
}

// Union is the smallest box around both. The zero Box is empty.
func (b Box) Union(o Box) Box {
	if b == (Box{}) {
		return o
	}
	x, y := min(b.X, o.X), min(b.Y, o.Y)
	return Box{x, y, max(b.X+b.Width, o.X+o.Width) - x, max(b.Y+b.Height, o.Y+o.Height) - y}
}

// Node is a card. Its text is plain, and not yet escaped for any format.
type Node struct {
	ID    string   `json:"id"` // stays the same for as long as the thing exists
	Title string   `json:"title"`
	Lines []string `json:"lines,omitempty"`
	Role  Role     `json:"role"`
	Band  string   `json:"band"` // the label of the band that holds it
	Box
}

// Edge is an arrow. It leaves the bottom of a node and enters the top of one
// in a later layer or, in a diagram that runs Across, the right and the left.
type Edge struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Label string `json:"label,omitempty"`
}

// Band is a labelled run of layers.
type Band struct {
	Label string `json:"label"`
	Box
}

// Diagram is a graph and, after Layout, the place of each of its parts.
type Diagram struct {
	Title  string `json:"title"`
	About  string `json:"about,omitempty"`  // what the system is for
	Note   string `json:"note,omitempty"`   // how to read it
	Across bool   `json:"across,omitempty"` // layers run from left to right, not downwards
	Bands  []Band `json:"bands"`            // in the order of the flow
	Nodes  []Node `json:"nodes"`
	Edges  []Edge `json:"edges"`
}

// New starts a diagram with bands of these labels.
func New(title string, bands ...string) *Diagram {
	d := &Diagram{Title: title}
	for _, label := range bands {
		d.Bands = append(d.Bands, Band{Label: label})
	}
	return d
}

// Add adds a node without its empty lines, unless its id is taken.
func (d *Diagram) Add(n Node) {
	if d.Find(n.ID) == nil {
		n.Lines = slices.DeleteFunc(slices.Clone(n.Lines), func(line string) bool { return line == "" })
		d.Nodes = append(d.Nodes, n)
	}
}

// Find returns the node with an id, or nil.
func (d *Diagram) Find(id string) *Node {
	if i := d.index(id); i >= 0 {
		return &d.Nodes[i]
	}
	return nil
}

func (d *Diagram) index(id string) int {
	return slices.IndexFunc(d.Nodes, func(n Node) bool { return n.ID == id })
}

func (d *Diagram) bandOf(n *Node) int {
	return slices.IndexFunc(d.Bands, func(b Band) bool { return b.Label == n.Band })
}

// Connect adds an edge and reports whether it did. It refuses a second edge
// between two nodes, and one that would run against the flow or close a cycle,
// so connect what matters most first.
func (d *Diagram) Connect(from, to, label string) bool {
	source, target := d.Find(from), d.Find(to)
	if source == nil || target == nil || d.bandOf(source) > d.bandOf(target) || d.Reaches(to, from) ||
		slices.ContainsFunc(d.Edges, func(e Edge) bool { return e.From == from && e.To == to }) {
		return false
	}
	d.Edges = append(d.Edges, Edge{from, to, label})
	return true
}

// Reaches reports whether arrows lead from one node to another.
func (d *Diagram) Reaches(from, to string) bool {
	reached := []string{from}
	for i := 0; i < len(reached); i++ {
		for _, e := range d.Edges {
			if e.From == reached[i] && !slices.Contains(reached, e.To) {
				reached = append(reached, e.To)
			}
		}
	}
	return slices.Contains(reached, to)
}

// Degree counts the arrows that enter and leave a node.
func (d *Diagram) Degree(id string) (in, out int) {
	for _, e := range d.Edges {
		if e.To == id {
			in++
		} else if e.From == id {
			out++
		}
	}
	return in, out
}

// Bounds is the box around the whole of a diagram that is laid out.
func (d *Diagram) Bounds() (bounds Box) {
	for _, band := range d.Bands {
		bounds = bounds.Union(band.Box)
	}
	return bounds
}
