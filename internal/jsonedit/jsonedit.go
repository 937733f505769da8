// Package jsonedit changes one member or array item of someone else's JSON
// file and leaves every other byte as it was. New text follows the file's
// indentation and line ends, and removing what was added restores the bytes.
//
// A path is the member names that lead from the top object to a value. The
// name of an array item is its index.
package jsonedit

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Document is the text of a JSON object.
type Document struct {
	bom, text string
	root      hujson.Value
}

// Parse reads strict JSON, with or without a BOM. Blank text is an empty object.
func Parse(text string) (*Document, error) {
	d, err := ParseCommented(text)
	if err == nil && !d.root.IsStandard() {
		return nil, errors.New("not valid JSON: it has a comment")
	}
	return d, err
}

// ParseCommented is Parse for a file whose reader allows comments.
func ParseCommented(text string) (*Document, error) {
	body := strings.TrimPrefix(text, markdown.BOM)
	d := &Document{bom: text[:len(text)-len(body)]}
	if strings.TrimSpace(body) == "" {
		body = "{}\n"
	}
	if err := d.load(body); err != nil {
		return nil, err
	}
	if d.root.Value.Kind() != '{' {
		return nil, errors.New("not a JSON object")
	}
	for v := range d.root.All() {
		if all := entries(v); len(all) > 0 && all[len(all)-1].value.AfterExtra != nil {
			return nil, fmt.Errorf("not valid JSON: line %d: trailing comma", 1+strings.Count(body[:all[len(all)-1].comma()], "\n"))
		}
	}
	return d, nil
}

func (d *Document) load(text string) error {
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		// The parser quotes a bad literal, which may be a secret.
		cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": invalid literal")
		return fmt.Errorf("not valid JSON: %s", cause)
	}
	d.text, d.root = text, root
	return nil
}

// String returns the text as it is now.
func (d *Document) String() string { return d.bom + d.text }

// Get decodes the value at path, and reports whether there is one.
func (d *Document) Get(into any, path ...string) (bool, error) {
	v, missing, err := d.find(path)
	if err != nil || len(missing) > 0 {
		return false, err
	}
	if err := json.Unmarshal(standard(v), into); err != nil {
		return true, fmt.Errorf("%s: %w", strings.Join(path, "."), err)
	}
	return true, nil
}

// Set adds or replaces the member at path, and makes the objects on the way.
func (d *Document) Set(value any, path ...string) error {
	v, missing, err := d.find(path)
	if err != nil {
		return err
	}
	if len(missing) == 0 {
		return d.replace(v, value)
	}
	for _, name := range slices.Backward(missing[1:]) {
		value = map[string]any{name: value}
	}
	return d.insert(v, missing[0], value)
}

// Append adds an item to the array at path, and makes the array if need be.
func (d *Document) Append(item any, path ...string) error {
	v, missing, err := d.find(path)
	switch {
	case err != nil:
		return err
	case len(missing) > 0:
		return d.Set([]any{item}, path...)
	case v.Value.Kind() != '[':
		return fmt.Errorf("%s is not a list", strings.Join(path, "."))
	default:
		return d.insert(v, "", item)
	}
}

// Remove deletes the member or item at path, if there is one.
func (d *Document) Remove(path ...string) error {
	parent, missing, err := d.find(path[:len(path)-1])
	if err != nil || len(missing) > 0 {
		return err
	}
	if i := indexOf(parent, path[len(path)-1]); i >= 0 {
		return d.cut(parent, i)
	}
	return nil
}

// Prune deletes the value at path if it is an empty object or array, and then
// likewise each object on the way to it, but for the first keep of them.
func (d *Document) Prune(keep int, path ...string) error {
	for ; len(path) > keep; path = path[:len(path)-1] {
		v, missing, err := d.find(path)
		if err != nil {
			return err
		}
		if len(missing) > 0 {
			continue
		}
		if _, literal := v.Value.(hujson.Literal); literal || len(entries(v)) > 0 || strings.Contains(d.text[v.StartOffset:v.EndOffset], "/") {
			return nil
		}
		if err := d.Remove(path...); err != nil {
			return err
		}
	}
	return nil
}

// find follows path as far as it leads, and returns the rest of it.
func (d *Document) find(path []string) (v *hujson.Value, missing []string, err error) {
	v = &d.root
	for depth, name := range path {
		i := indexOf(v, name)
		if i < 0 && v.Value.Kind() != '{' {
			return nil, nil, fmt.Errorf("%s is not an object", strings.Join(path[:depth], "."))
		}
		if i < 0 {
			return v, path[depth:], nil
		}
		v = entries(v)[i].value
	}
	return v, nil, nil
}

// indexOf finds the last member of that name, which is the one that readers take.
func indexOf(container *hujson.Value, name string) int {
	for i, e := range slices.Backward(entries(container)) {
		if e.name == name {
			return i
		}
	}
	return -1
}

// entry is a member or an item.
type entry struct {
	name  string
	start int
	value *hujson.Value
}

// comma is the offset of the comma that follows an entry.
func (e entry) comma() int { return e.value.EndOffset + len(e.value.AfterExtra) }

func entries(v *hujson.Value) (all []entry) {
	switch container := v.Value.(type) {
	case *hujson.Object:
		for i, m := range container.Members {
			all = append(all, entry{m.Name.Value.(hujson.Literal).String(), m.Name.StartOffset, &container.Members[i].Value})
		}
	case *hujson.Array:
		for i, item := range container.Elements {
			all = append(all, entry{strconv.Itoa(i), item.StartOffset, &container.Elements[i]})
		}
	}
	return all
}

func standard(v *hujson.Value) json.RawMessage {
	plain := v.Clone()
	plain.Minimize()
	return plain.Pack()
}
