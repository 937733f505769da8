package diagram

import (
	"slices"
	"unicode/utf8"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// A card's measures suit Obsidian's default font of 16 px.
const (
	cardWidth    = 380
	titleHeight  = 80 // with the card's padding
	lineHeight   = 24
	titleRunes   = 29
	lineRunes    = 36
	maxLines     = 5
	wrappedRunes = 30 // in a further row, since wrapping wastes some room

	bandMargin = 28
	bandLabel  = 60 // room for it above the band
	maxLayer   = 7  // nodes side by side
)

// Layout gives every node and band its box, and drops the bands that are empty.
// Text is clipped to fit its card. The same graph always gets the same layout.
func (d *Diagram) Layout() *Diagram {
	d.Bands = slices.DeleteFunc(d.Bands, func(b Band) bool {
		return !slices.ContainsFunc(d.Nodes, func(n Node) bool { return n.Band == b.Label })
	})
	height := 0
	for i := range d.Nodes {
		n := &d.Nodes[i]
		n.fit()
		height = max(height, n.Height)
	}
	layers := d.layers()
	slots := arrange(d, layers)
	pitch, gap := cardWidth+60, 120
	if d.Across {
		pitch, gap = height+36, 230
	}
	start := 0
	for l, layer := range layers {
		if l > 0 && !d.Across && d.Nodes[layer[0]].Band != d.Nodes[layers[l-1][0]].Band {
			start += bandLabel
		}
		depth := 0
		for _, i := range layer {
			depth = max(depth, d.Nodes[i].Height)
		}
		for _, i := range layer {
			n := &d.Nodes[i]
			n.X, n.Y, n.Height = slots[i]*pitch/slotsPerCard, start, depth
			if d.Across {
				n.X, n.Y = n.Y, n.X+(height-depth)/2
			}
		}
		if d.Across {
			depth = cardWidth
		}
		start += depth + gap
	}
	d.frame()
	return d
}

func (n *Node) fit() {
	n.Title = markdown.OneLine(n.Title)
	if title := []rune(n.Title); len(title) > titleRunes { // the end of a path says the most
		n.Title = "…" + string(title[len(title)-titleRunes+1:])
	}
	rows := 0
	for i, line := range n.Lines {
		if rows == maxLines {
			n.Lines = n.Lines[:i]
			break
		}
		room := max(1, min(3, maxLines-rows-(len(n.Lines)-1-i))) // leave a row for each line to come
		n.Lines[i] = markdown.Clip(line, lineRunes+(room-1)*wrappedRunes)
		rows += 1 + (max(0, utf8.RuneCountInString(n.Lines[i])-lineRunes)+wrappedRunes-1)/wrappedRunes
	}
	n.Width, n.Height = cardWidth, titleHeight+rows*lineHeight
}

// layers puts each node in the first layer of its band that follows all that points at it.
func (d *Diagram) layers() (layers [][]int) {
	placed := make([]bool, len(d.Nodes))
	ready := func(i int) bool {
		return !slices.ContainsFunc(d.Edges, func(e Edge) bool { return e.To == d.Nodes[i].ID && !placed[d.index(e.From)] })
	}
	for _, band := range d.Bands {
		for {
			var layer []int
			for i, n := range d.Nodes {
				if n.Band == band.Label && !placed[i] && ready(i) {
					layer = append(layer, i)
				}
			}
			if len(layer) == 0 {
				break
			}
			rows := (len(layer) + maxLayer - 1) / maxLayer
			layer = layer[:(len(layer)+rows-1)/rows]
			for _, i := range layer {
				placed[i] = true
			}
			layers = append(layers, layer)
		}
	}
	return layers
}

// frame draws the bands around their nodes, all of one breadth.
func (d *Diagram) frame() {
	var all Box
	for _, n := range d.Nodes {
		all = all.Union(n.Box)
	}
	for i := range d.Bands {
		var box Box
		for _, n := range d.Nodes {
			if n.Band == d.Bands[i].Label {
				box = box.Union(n.Box)
			}
		}
		if d.Across {
			box.Y, box.Height = all.Y, all.Height
		} else {
			box.X, box.Width = all.X, all.Width
		}
		d.Bands[i].Box = box.Grown(bandMargin)
	}
}
