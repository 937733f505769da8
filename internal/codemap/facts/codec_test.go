package facts

import (
	"reflect"
	"slices"
	"testing"
)

var (
	names       = []string{"X", ""}
	imports     = []Import{{Spec: "os"}, {Spec: "fmt", Names: []string{"Println"}}}
	definitions = []Definition{{Name: "Run", Kind: Method, Parent: "T", Signature: "func (T) Run()", Line: 200, Exported: true}, {Name: "default", Parent: "P", Kind: Module}}
)

func sample() (*File, []*Node) {
	file := &File{
		Purpose: "Does a thing", Package: "p", Lines: 300, Uses: PackNames(names), Main: true, HasSchema: true, Deferred: true, Problem: "none",
		Definitions: PackDefinitions(definitions), Imports: PackImports(imports),
	}
	leaf := &Node{Op: Name, Text: "x"}
	return file, []*Node{nil, {Op: Lambda, Line: 7, Text: "f", Doc: "d", Verbs: "GET", X: leaf, Type: leaf, Args: []*Node{nil, leaf}, Tags: []*Node{leaf}, Body: []*Node{leaf}}}
}

func TestRoundTrip(t *testing.T) {
	file, sketch := sample()
	if got, err := Decode(string(file.Encode(nil))); err != nil || !reflect.DeepEqual(got, file) {
		t.Errorf("facts: %+v, %v", got, err)
	}
	if !slices.Equal(slices.Collect(file.Uses.All()), names) || !slices.Equal(slices.Collect(file.Definitions.All()), definitions) ||
		!reflect.DeepEqual(slices.Collect(file.Imports.All()), imports) {
		t.Errorf("lists: %q", []any{file.Uses, file.Definitions, file.Imports})
	}
	encoded := string(EncodeSketch(sketch))
	if got, err := DecodeSketch(encoded); err != nil || !reflect.DeepEqual(got, sketch) {
		t.Errorf("sketch: %+v, %v", got, err)
	}
	for end := range len(encoded) {
		if _, err := DecodeSketch(encoded[:end]); err == nil {
			t.Errorf("the first %d bytes passed for a sketch", end)
		}
	}
}

func FuzzDecode(f *testing.F) {
	file, sketch := sample()
	f.Add(string(file.Encode(nil)))
	f.Add(string(EncodeSketch(sketch)))
	f.Fuzz(func(t *testing.T, data string) {
		_, _ = DecodeSketch(data) // these must only not panic
		_, _, _ = slices.Collect(Definitions(data).All()), slices.Collect(Imports(data).All()), slices.Collect(Names(data).All())
		if decoded, err := Decode(data); err == nil {
			if again, err := Decode(string(decoded.Encode(nil))); err != nil || !reflect.DeepEqual(again, decoded) {
				t.Errorf("%+v became %+v, %v", decoded, again, err)
			}
		}
	})
}
