package lang

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
)

var prisma = Language{Name: "Prisma", Family: "prisma", extensions: []string{".prisma"}, read: readPrisma}

// readPrisma relies on the format's rule of one field or attribute a line.
func readPrisma(r *reader) (sketch []*node) {
	var model *node
	number := 0
	for line := range strings.Lines(r.source) {
		number++
		line, _, _ = strings.Cut(line, "//")
		words := strings.Fields(strings.Replace(line, "{", " {", 1))
		switch {
		case len(words) == 0:
		case len(words) > 2 && words[2] == "{":
			model = nil
			if words[0] == "model" {
				model = &node{Op: facts.Struct, Text: words[1], Line: number}
				sketch = append(sketch, model)
			}
			if words[0] != "generator" && words[0] != "datasource" {
				r.define(facts.Definition{Name: words[1], Kind: facts.Type, Line: number, Exported: true}, words[0]+" "+words[1])
			}
		case words[0] == "provider" && model == nil:
			r.imports("prisma:" + quotedPart(line))
		case model == nil:
		case words[0] == "}":
			model = nil
		case strings.HasPrefix(words[0], "@@map"):
			model.Type = literal(quotedPart(line))
		case strings.HasPrefix(words[0], "@@id"):
			_, list, _ := strings.Cut(line, "[")
			list, _, _ = strings.Cut(list, "]")
			markPrimary(model.Body, strings.Fields(strings.ReplaceAll(list, ",", " ")))
		case len(words) > 1 && words[0][0] != '@':
			field := &node{Op: facts.Declare, Text: words[0], Type: literal(words[1])}
			if strings.Contains(line, " @id") {
				field.Tags = []*node{name("primary")}
			}
			model.Body = append(model.Body, field)
		}
	}
	return sketch
}

func quotedPart(line string) string {
	_, rest, _ := strings.Cut(line, `"`)
	quoted, _, _ := strings.Cut(rest, `"`)
	return quoted
}

func markPrimary(columns []*node, names []string) {
	for _, column := range columns {
		for _, key := range names {
			if column.Text == key {
				column.Tags = append(column.Tags, name("primary"))
			}
		}
	}
}
