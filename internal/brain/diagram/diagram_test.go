package diagram

import (
	"fmt"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

func arbitrary(t *rapid.T) *Diagram {
	bands := []string{"a", "b", "c"}
	d := New("title", bands...)
	d.Across = rapid.Bool().Draw(t, "across")
	count := rapid.IntRange(1, 16).Draw(t, "nodes")
	for i := range count {
		d.Add(Node{ID: fmt.Sprint(i), Title: rapid.String().Draw(t, "title"), Band: rapid.SampledFrom(bands).Draw(t, "band"), Lines: rapid.SliceOfN(rapid.String(), 0, 7).Draw(t, "lines")})
	}
	for range rapid.IntRange(0, 2*count).Draw(t, "edges") {
		d.Connect(fmt.Sprint(rapid.IntRange(0, count).Draw(t, "from")), fmt.Sprint(rapid.IntRange(0, count).Draw(t, "to")), "")
	}
	return d
}

func TestAnyGraphIsLaidOutInLayersWithoutOverlap(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		d := arbitrary(t).Layout()
		for i, n := range d.Nodes {
			for _, other := range d.Nodes[:i] {
				if n.Grown(10).Overlaps(other.Box) {
					t.Fatalf("%v overlaps %v", n, other)
				}
			}
			for _, band := range d.Bands {
				if own := band.Label == n.Band; own && band.Union(n.Box) != band.Box || !own && band.Overlaps(n.Box) {
					t.Fatalf("%v against the band %v", n, band)
				}
			}
		}
		for _, e := range d.Edges {
			from, to := d.Find(e.From), d.Find(e.To)
			if d.Across && from.X+from.Width >= to.X || !d.Across && from.Y+from.Height >= to.Y {
				t.Fatalf("%v runs against the flow", e)
			}
		}
	})
}

func crossed() *Diagram {
	d := New("title", "top", "middle", "bottom")
	for i := range 4 {
		for _, band := range []string{"top", "middle", "bottom"} {
			d.Add(Node{ID: fmt.Sprint(band, i), Band: band})
		}
	}
	for i := range 4 {
		d.Connect(fmt.Sprint("top", i), fmt.Sprint("middle", 3-i), "")
		d.Connect(fmt.Sprint("middle", i), fmt.Sprint("bottom", (i+2)%4), "")
	}
	return d
}

func TestLayoutUntanglesAndRepeats(t *testing.T) {
	d := crossed().Layout()
	for _, a := range d.Edges {
		for _, b := range d.Edges {
			if d.Find(a.From).Y == d.Find(b.From).Y && d.Find(a.From).X < d.Find(b.From).X && d.Find(a.To).X > d.Find(b.To).X {
				t.Errorf("%v crosses %v", a, b)
			}
		}
	}
	if !reflect.DeepEqual(d, crossed().Layout()) {
		t.Error("a second layout differs")
	}
}

func TestLongEdgeClearsTheCardBetween(t *testing.T) {
	d := New("title", "band")
	for _, id := range []string{"a", "b", "c"} {
		d.Add(Node{ID: id, Band: "band"})
	}
	if !d.Connect("a", "b", "") || !d.Connect("b", "c", "") || !d.Connect("a", "c", "") || d.Connect("c", "a", "") {
		t.Fatal("only the edge that closes a cycle may be refused")
	}
	d.Layout()
	middle, b := (d.Find("a").X+d.Find("c").X+cardWidth)/2, d.Find("b")
	if middle > b.X && middle < b.X+b.Width {
		t.Errorf("the edge passes %d, under %v", middle, b.Box)
	}
}
