package flow

import (
	"slices"
	"strings"
)

// Served is a route at one of its full paths.
type Served struct {
	Route
	Framework string
	// Computed is set if part of the path is only known when the program runs.
	Computed bool
}

// maxPlaces bounds the full paths of one router.
const maxPlaces = 64

// place is one way from a router up to one that nothing mounts.
type place struct {
	prefixes []string
	guards   []string
	top      *Router
}

// Served lists every route at each of its full paths.
func (m *Machine) Served() []Served {
	type site struct {
		file string
		line int
	}
	var all []Served
	var depths []int
	deepest, places := map[site]int{}, map[*Router][]place{}
	for _, route := range m.routes {
		if m.roots[route.root] {
			continue
		}
		r := route.router
		if places[r] == nil {
			places[r] = m.places(r, nil)
		}
		for _, p := range places[r] {
			s := Served{Route: *route, Framework: r.Kit.Name}
			s.Path, s.Computed = join(r.Kit.Slash, p.prefixes, route.Path)
			s.Guards = slices.Concat(p.guards, route.Guards)
			// A declaration may be reached both by the program's own way and
			// by one on which its router was lost. Only the best counts.
			depth := 0
			if !p.top.assumed {
				depth = 1
			}
			if !s.Computed {
				depth += 2
			}
			at := site{route.File, route.Line}
			deepest[at] = max(deepest[at], depth)
			all, depths = append(all, s), append(depths, depth)
		}
	}
	served := all[:0]
	for i, s := range all {
		if depths[i] == deepest[site{s.File, s.Line}] {
			served = append(served, s)
		}
	}
	return served
}

func (m *Machine) places(r *Router, below []*Router) (places []place) {
	below = append(below, r)
	for _, mount := range r.mounts {
		if m.roots[mount.root] || len(below) > maxNesting || len(places) >= maxPlaces || slices.Contains(below, mount.parent) {
			continue
		}
		for _, p := range m.places(mount.parent, below) {
			p.prefixes = append(slices.Clip(p.prefixes), mount.Prefix)
			if !mount.Overrides {
				p.prefixes = append(p.prefixes, r.Prefix)
			}
			p.guards = slices.Concat(p.guards, mount.guards)
			places = append(places, p)
		}
	}
	if len(places) == 0 {
		return []place{{prefixes: []string{r.Prefix}, top: r}}
	}
	return places
}

// join makes a full path. An unknown start is taken for the base path of a
// deployment, and dropped; any other unknown part leaves the path computed.
func join(slash Slash, prefixes []string, path string) (full string, computed bool) {
	computed = path != "" && strings.Trim(path, Hole) == ""
	for _, part := range append(slices.Clip(prefixes), path) {
		if strings.Trim(full, "/") == "" {
			part = strings.TrimLeft(part, Hole)
		}
		switch {
		case part == "":
		case slash == NoSlash:
			full += part
		default:
			full = strings.TrimRight(full, "/") + "/" + strings.TrimLeft(part, "/")
		}
	}
	if full = "/" + strings.TrimLeft(full, "/"); slash == DropSlash && full != "/" {
		full = strings.TrimRight(full, "/")
	}
	return full, computed || strings.Contains(full, Hole)
}
