package jsonedit

import (
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

func TestAppendFollowsTheLayoutAndIsReversible(t *testing.T) {
	for _, c := range []struct {
		before, after string
		keep          int
	}{
		{"{}\n", "{\n  \"a\": {\n    \"b\": [\n      \"new\"\n    ]\n  }\n}\n", 0},
		{"\ufeff{\r\n\t\"a\": {}\r\n}", "\ufeff{\r\n\t\"a\": {\r\n\t\t\"b\": [\r\n\t\t\t\"new\"\r\n\t\t]\r\n\t}\r\n}", 1},
		{"{\n    \"a\": {\"b\": [\"x\"]}\n}", "{\n    \"a\": {\"b\": [\"x\", \"new\"]}\n}", 2},
		{`{"a":{"b":[1,2]}}`, `{"a":{"b":[1,2,"new"]}}`, 2},
		{"{\n \"a\": {\"b\": [\n  1 // one\n ]}\n}", "{\n \"a\": {\"b\": [\n  1, // one\n  \"new\"\n ]}\n}", 2},
		{`{"a":1,"a":{"b":[]}}`, `{"a":1,"a":{"b":["new"]}}`, 2},
	} {
		d, err := ParseCommented(c.before)
		if err != nil {
			t.Fatal(err)
		}
		if err := d.Append("new", "a", "b"); err != nil || d.String() != c.after {
			t.Errorf("added to %q: %q, %v; want %q", c.before, d, err, c.after)
		}
		var items []any
		_, _ = d.Get(&items, "a", "b")
		if err := d.Remove("a", "b", strconv.Itoa(len(items)-1)); err != nil {
			t.Errorf("removed from %q: %v", c.after, err)
		}
		if err := d.Prune(c.keep, "a", "b"); err != nil || d.String() != c.before {
			t.Errorf("restored %q as %q: %v", c.before, d, err)
		}
	}
}

func TestRemoveAnyMember(t *testing.T) {
	for before, after := range map[string]string{
		"{\n  \"x\": 1,\n  \"y\": 2\n}":   "{\n  \"y\": 2\n}",
		`{"x": 1, "y": 2}`:                `{"y": 2}`,
		`{"w": 0, "x": 1, "y": 2}`:        `{"w": 0, "y": 2}`,
		"{\"w\": 0, // zero\n  \"x\": 1}": "{\"w\": 0 // zero\n  }",
	} {
		d, _ := ParseCommented(before)
		if err := d.Remove("x"); err != nil || d.String() != after {
			t.Errorf("%q became %q, %v; want %q", before, d, err, after)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, cause := range map[string]string{
		"{\n\"a\": [1,]}": "line 2: trailing comma", `{"a": 1`: "line 1", "{} // c\n": "comment", "[]": "not a JSON object",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v, want %q", text, err, cause)
		}
	}
	d, _ := Parse(`{"a": "text"}`)
	if d.Append(1, "a") == nil || d.Set(1, "a", "b") == nil || d.String() != `{"a": "text"}` {
		t.Errorf("a value of another type was changed: %s", d)
	}
}

// roundTrip adds a member and removes it again.
func roundTrip(t interface{ Fatalf(string, ...any) }, text string) {
	d, err := Parse(text)
	if err != nil {
		return
	}
	before := d.String()
	var got []string
	if found, _ := d.Get(new(any), "added"); found {
		return
	}
	if err := d.Set([]string{"<x>"}, "added"); err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	if found, err := d.Get(&got, "added"); !found || err != nil || got[0] != "<x>" {
		t.Fatalf("%q holds %v: %v", d, got, err)
	}
	if err := d.Remove("added"); err != nil || d.String() != before {
		t.Fatalf("%q came back as %q: %v", before, d, err)
	}
}

func TestAddThenRemoveRestoresTheBytes(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		space := func() string {
			return rapid.SampledFrom([]string{"", " ", "\n", "\n  ", "\r\n\t", " \n\n "}).Draw(t, "space")
		}
		var members []string
		for range rapid.IntRange(0, 3).Draw(t, "members") {
			members = append(members, space()+`"k//"`+space()+":"+space()+"[1]"+space())
		}
		roundTrip(t, space()+"{"+strings.Join(members, ",")+space()+"}"+space())
	})
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("{\n  \"a\": [1]\n}\n")
	f.Fuzz(func(t *testing.T, text string) { roundTrip(t, text) })
}
