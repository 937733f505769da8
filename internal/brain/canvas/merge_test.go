package canvas

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/brain/diagram"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

// chain draws a node for each name, each pointing at the next.
func chain(names ...string) *diagram.Diagram {
	d := diagram.New("shop", "Band")
	for i, name := range names {
		d.Add(diagram.Node{ID: name, Title: name, Role: diagram.Storage, Band: "Band"})
		d.Connect(names[max(0, i-1)], name, "uses")
	}
	return d.Layout()
}

// board is a canvas as any other program would read it.
type board map[string]any

type fataler interface{ Fatal(...any) }

func merge(t fataler, b board, d *diagram.Diagram) (merged board) {
	current := []byte{}
	if b != nil {
		current, _ = json.Marshal(b)
	}
	text, err := Merge(string(current), d)
	if again, _ := Merge(text, d); err != nil || again != text {
		t.Fatal("not stable: ", err, "\n", text, again)
	}
	if err := json.Unmarshal([]byte(text), &merged); err != nil {
		t.Fatal(err)
	}
	return merged
}

func (b board) list(name string) []any { return b[name].([]any) }

func (b board) node(name string) map[string]any {
	for _, n := range b.list("nodes") {
		if id := n.(map[string]any)["id"]; id == idOf("node", name) || id == name {
			return n.(map[string]any)
		}
	}
	return nil
}

// remove deletes a node as Obsidian does, with its edges.
func (b board) remove(name string) {
	for _, list := range []string{"nodes", "edges"} {
		b[list] = slices.DeleteFunc(b.list(list), func(it any) bool { return strings.Contains(fmt.Sprint(it), idOf("node", name)) })
	}
}

func note(id string, x, y int) map[string]any {
	return map[string]any{"id": id, "type": "text", "text": "mine", "x": float64(x), "y": float64(y), "width": 300.0, "height": 200.0, "styleAttributes": "kept"}
}

func boxOf(n any) diagram.Box {
	m := n.(map[string]any)
	return diagram.Box{X: int(m["x"].(float64)), Y: int(m["y"].(float64)), Width: int(m["width"].(float64)), Height: int(m["height"].(float64))}
}

func TestNewCanvasFollowsTheFormat(t *testing.T) {
	b := merge(t, nil, chain("[[a]]", "b"))
	if first := b.list("nodes")[0].(map[string]any); first["type"] != "group" {
		t.Errorf("the lowest node is %v", first)
	}
	if n := b.node("[[a]]"); n["color"] != "5" || strings.Contains(n["text"].(string), "[[") {
		t.Errorf("the node is %v", n)
	}
	if e := b.list("edges")[0].(map[string]any); e["toNode"] != b.node("b")["id"] || e["label"] != "uses" || e["fromSide"] != "bottom" {
		t.Errorf("the edge is %v", e)
	}
}

func TestWhatAPersonDidStays(t *testing.T) {
	b := merge(t, nil, chain("moved", "reworded", "deleted", "stale", "pointed at"))
	b.node("moved")["x"], b.node("reworded")["text"], b["metadata"] = 5000.0, "my words", "kept"
	b.remove("deleted")
	b["nodes"] = append(b.list("nodes"), note("mine", -900, 0))
	b["edges"] = append(b.list("edges"), map[string]any{"id": "my edge", "fromNode": "mine", "toNode": idOf("node", "pointed at")})
	for _, d := range []*diagram.Diagram{chain("new", "moved", "reworded"), chain("new", "moved", "reworded", "deleted")} {
		b = merge(t, b, d)
	}
	for what, holds := range map[string]bool{
		"a move": b.node("moved")["x"] == 5000.0, "a rewording": b.node("reworded")["text"] == "my words", "a deletion": b.node("deleted") == nil,
		"an addition": b.node("mine")["styleAttributes"] == "kept", "an edge": strings.Contains(fmt.Sprint(b["edges"]), "my edge") && b.node("pointed at") != nil,
		"an unknown key": b["metadata"] == "kept", "our new node": b.node("new") != nil, "our removal": b.node("stale") == nil,
	} {
		if !holds {
			t.Errorf("lost: %s", what)
		}
	}
}

func TestUntouchedCanvasIsLaidOutAfresh(t *testing.T) {
	updated, fresh := merge(t, merge(t, nil, chain("a", "b")), chain("c", "b", "a")), merge(t, nil, chain("c", "b", "a"))
	if boxOf(updated.node("a")) != boxOf(fresh.node("a")) || len(updated.list("edges")) != 2 {
		t.Errorf("got %v", updated)
	}
}

func TestNewCardsNeverCoverOthers(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(rapid.SampledFrom(strings.Fields("a b c d e f")), 1, 4, rapid.ID)
		b := board{"nodes": []any{note("theirs", 0, 0)}, "edges": []any{}}
		for round := range 3 {
			before := map[any]diagram.Box{}
			for _, n := range b.list("nodes") {
				before[n.(map[string]any)["id"]] = boxOf(n)
			}
			b = merge(t, b, chain(names.Draw(t, "names")...))
			cards := slices.DeleteFunc(slices.Clone(b.list("nodes")), func(n any) bool { return n.(map[string]any)["type"] == "group" })
			for i, n := range cards {
				was, old := before[n.(map[string]any)["id"]]
				for j, other := range cards {
					if old && was != boxOf(n) || !old && i != j && boxOf(n).Overlaps(boxOf(other)) {
						t.Fatalf("%v moved, or covers %v", n, other)
					}
				}
			}
			b["nodes"] = append(b.list("nodes"), note(fmt.Sprint("mine", round), rapid.IntRange(-300, 900).Draw(t, "x"), rapid.IntRange(0, 1500).Draw(t, "y")))
		}
	})
}

func TestBrokenCanvasIsRefused(t *testing.T) {
	if _, err := Merge(`{"nodes": [`, chain("a")); err == nil {
		t.Error("no error")
	}
}

func TestCanvasWithNothingLeftGoes(t *testing.T) {
	text, _ := Merge("", chain("a", "b"))
	if left, err := Merge(text, chain()); left != "" || err != nil {
		t.Errorf("%q, %v", left, err)
	}
}

func FuzzMerge(f *testing.F) {
	f.Add(`{"nodes":[{"id":"x","type":"file","file":"a.md","x":1.5,"y":0,"width":9,"height":9}]}`)
	f.Add("\ufeff{}")
	d := chain("a", "b")
	f.Fuzz(func(t *testing.T, current string) {
		if merged, err := Merge(current, d); err == nil && merged != current && !json.Valid([]byte(merged)) {
			t.Errorf("wrote %q", merged)
		}
	})
}
