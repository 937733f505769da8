package jsonedit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tailscale/hujson"
)

func (d *Document) newline() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// step is one level of the file's indentation, or "" if it is all on one line.
func (d *Document) step() string {
	top := entries(&d.root)
	if len(top) == 0 {
		return "  "
	}
	if !strings.Contains(d.text[d.root.StartOffset:d.root.EndOffset], "\n") {
		return ""
	}
	return cmp.Or(d.indentAt(top[0].start), "  ")
}

// indentAt is the indentation of the line that holds an offset.
func (d *Document) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// lead is the offset of the blanks, and at most one line end, before an offset.
func (d *Document) lead(offset int) int {
	before := strings.TrimRight(d.text[:offset], " \t")
	if line, ok := strings.CutSuffix(before, "\n"); ok {
		before = strings.TrimSuffix(line, "\r")
	}
	return len(before)
}

// encode spells a value for a line with that indentation; with no step, on one line.
func (d *Document) encode(value any, indent, step string) (string, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if step != "" {
		encoder.SetIndent(indent, step)
	}
	err := encoder.Encode(value)
	return strings.ReplaceAll(strings.TrimSuffix(out.String(), "\n"), "\n", d.newline()), err
}

func (d *Document) replace(v *hujson.Value, value any) error {
	text, err := d.encode(value, d.indentAt(v.StartOffset), d.step())
	if err != nil {
		return err
	}
	return d.load(d.text[:v.StartOffset] + text + d.text[v.EndOffset:])
}

// insert adds a last entry to an object, under name, or to an array.
func (d *Document) insert(container *hujson.Value, name string, value any) error {
	all, closer, step := entries(container), container.EndOffset-1, d.step()
	outer := d.indentAt(container.StartOffset)
	var before, after string
	if len(all) > 0 {
		last := all[len(all)-1]
		if before = d.text[d.lead(last.start):last.start]; !strings.Contains(before, "\n") {
			if len(all) == 1 && step != "" {
				before = " "
			}
			step = ""
		}
	} else if step != "" {
		before, after = d.newline()+outer+step, d.newline()+outer
	}
	text, err := d.encode(value, strings.TrimLeft(before, "\r\n"), step)
	if err != nil {
		return err
	}
	if container.Value.Kind() == '{' {
		key, _ := d.encode(name, "", "") // a string always encodes
		text = key + ": " + text
	}
	if len(all) == 0 {
		return d.load(d.text[:closer] + before + text + after + d.text[closer:])
	}
	end := all[len(all)-1].value.EndOffset
	at := end
	if step != "" { // a comment on the last entry's line stays there
		at = max(end, d.lead(closer))
	}
	return d.load(d.text[:end] + "," + d.text[end:at] + before + text + d.text[at:])
}

// cut removes an entry along with its comma and the white space that insert adds.
func (d *Document) cut(container *hujson.Value, i int) error {
	all, closer := entries(container), container.EndOffset-1
	from, to := d.lead(all[i].start), all[i].value.EndOffset
	ownLine := strings.Contains(d.text[from:all[i].start], "\n")
	switch {
	case i < len(all)-1:
		if to = all[i].comma() + 1; !ownLine {
			from, to = all[i].start, len(d.text)-len(strings.TrimLeft(d.text[to:], " "))
		}
	case len(all) == 1 && ownLine && strings.TrimSpace(d.text[to:closer]) == "":
		to = closer
	case len(all) == 1 && !ownLine:
		from = all[i].start
	}
	gap := container.StartOffset
	if i > 0 {
		gap = all[i-1].comma()
	}
	aboveLine := d.text[max(gap, strings.LastIndexByte(d.text[:from], '\n')):from]
	if rest := d.text[to:]; strings.Contains(aboveLine, "//") && !strings.HasPrefix(rest, d.newline()) {
		from = all[i].start // that line end closes a comment
	}
	if i > 0 && i == len(all)-1 {
		return d.load(d.text[:gap] + d.text[gap+1:from] + d.text[to:])
	}
	return d.load(d.text[:from] + d.text[to:])
}
