package documents

import (
	"fmt"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/architecture"
	"github.com/brainsyncd/brainsyncd/internal/brain/diagram"
	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

const (
	maxEntities = 24
	maxBlocks   = 200 // the writer reads the note for each, so more models share one by their initial
)

// Schema words DATABASE-SCHEMA.md.
func Schema(s *architecture.System) Document {
	d := Document{Path: "DATABASE-SCHEMA.md", Title: "Database Schema", Type: "schema", About: markdown.Count(len(s.Models), "model") + " and their relations"}
	if len(s.Models) == 0 {
		return d
	}
	d.block("summary", markdown.Count(len(s.Models), "model")+", declared with "+s.Models[0].ORM+around(", for ", strings.Join(s.ModelStores(), ", "), "")+".")
	central := s.Central()
	if relations := entityDiagram(central[:min(len(central), maxEntities)]); relations != "" {
		d.section("Relations", when(len(central) > maxEntities, fmt.Sprintf("Among the %d most connected models.", maxEntities)), mermaid("erDiagram\n"+relations))
	}
	var keys []string
	sections := map[string][]string{}
	for _, m := range s.Models {
		key := []rune(markdown.Slug(m.Name))
		if len(s.Models) > maxBlocks {
			key = key[:min(len(key), 1)]
		}
		if sections[string(key)] == nil {
			keys = append(keys, string(key))
		}
		sections[string(key)] = append(sections[string(key)], model(m))
	}
	for _, key := range keys {
		d.block("model-"+key, sections[key]...)
	}
	return d
}

func model(m codemap.Model) string {
	var rows [][]string
	for _, field := range m.Fields {
		rows = append(rows, []string{markdown.Code(field.Name) + when(field.Primary, " (key)"), markdown.Escape(field.Type)})
	}
	relations := each(m.Relations, func(r codemap.Relation) string {
		return markdown.Code(r.Name) + " → " + when(r.Many, "many ") + markdown.Escape(r.Target)
	})
	return markdown.Join("\n\n", "## "+markdown.Escape(m.Name), markdown.Code(m.File)+when(m.Table != m.Name, around(", table ", markdown.Code(m.Table), "")),
		table([]string{"Field", "Type"}, rows), labelled("Relations", strings.Join(relations, ", ")))
}

// entityDiagram draws one line for each pair of models, from the side that holds the reference.
func entityDiagram(models []codemap.Model) string {
	var out strings.Builder
	byName, drawn := map[string]codemap.Model{}, map[[2]string]bool{}
	for _, m := range models {
		byName[m.Name] = m
	}
	for _, many := range []bool{false, true} {
		for _, m := range models {
			for _, r := range m.Relations {
				target, known := byName[r.Target]
				if pair := [2]string{min(m.Name, r.Target), max(m.Name, r.Target)}; known && r.Many == many && !drawn[pair] {
					drawn[pair] = true
					near, far := "}o", "o|"
					back := slices.DeleteFunc(slices.Clone(target.Relations), func(back codemap.Relation) bool { return back.Target != m.Name || back == r })
					if (many || len(back) > 0) && !slices.ContainsFunc(back, func(back codemap.Relation) bool { return back.Many }) {
						near = "|o"
					}
					if many {
						far = "o{"
					}
					fmt.Fprintf(&out, "  %s %s--%s %s : %s\n", diagram.Quote(m.Name), near, far, diagram.Quote(r.Target), diagram.Quote(r.Name))
				}
			}
		}
	}
	return out.String()
}
