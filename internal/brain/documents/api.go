package documents

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/architecture"
	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// APIMap words API-MAP.md: a table for each thing that the endpoints are about.
func APIMap(s *architecture.System) Document {
	d := Document{Path: "API-MAP.md", Title: "API Map", Type: "api", About: markdown.Count(len(s.Endpoints), "HTTP endpoint")}
	frameworks, guarded := map[string]bool{}, 0
	for _, e := range s.Endpoints {
		if frameworks[e.Framework] = true; e.Auth != "" {
			guarded++
		}
	}
	if len(s.Endpoints) == 0 {
		return d
	}
	d.block("summary", markdown.Count(len(s.Endpoints), "endpoint")+", served by "+strings.Join(slices.Sorted(maps.Keys(frameworks)), " and ")+".",
		callout("info", "Auth", when(guarded > 0 && guarded < len(s.Endpoints), "The column names the guards that a route declares. A route without one may still check in its handler.")))
	features := s.Features()
	slices.SortFunc(features, func(a, b *architecture.Feature) int { return cmp.Compare(a.Name, b.Name) })
	var rest []codemap.Endpoint
	for _, feature := range features {
		if len(feature.Endpoints) > 1 {
			d.section(feature.Name, endpoints(feature.Endpoints))
		} else {
			rest = append(rest, feature.Endpoints...)
		}
	}
	d.section(cmp.Or(when(len(d.Blocks) == 1, "Endpoints"), "Other Endpoints"), endpoints(rest))
	return d
}

func endpoints(all []codemap.Endpoint) string {
	var rows [][]string
	for _, e := range all {
		handler := markdown.Code(e.File) // without the line, which every edit above it would change
		if e.Handler != "" && e.Handler != e.Method {
			handler = markdown.Code(e.Handler) + " in " + handler
		}
		purpose := e.Purpose
		if name, rest, _ := strings.Cut(purpose, " "); strings.HasSuffix("."+e.Handler, "."+name) { // Go's comments start with the name
			purpose = rest
		}
		rows = append(rows, []string{markdown.Escape(e.Method), markdown.Code(e.Path), markdown.Escape(e.Auth), handler, markdown.Escape(purpose)})
	}
	return table([]string{"Method", "Path", "Auth", "Handler", "Purpose"}, rows)
}
