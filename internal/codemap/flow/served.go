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
	// Stray is set if no application was seen to mount the route's router,
	// though most of the framework's are: it is dead code, or its prefix is unknown.
	Stray bool

	certainty int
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
	var all []Served
	places := map[*Router][]place{}
	for _, route := range m.routes {
		if m.roots[route.root] {
			continue
		}
		r := route.router
		if places[r] == nil {
			places[r] = m.places(r, nil)
		}
		for _, p := range places[r] {
			s := Served{Route: *route, Framework: r.Kit.Name, Stray: p.top.Part}
			s.Path, s.Computed = join(r.Kit.Slash, p.prefixes, route.Path)
			s.Guards = slices.Concat(p.guards, route.Guards)
			for i, sure := range [...]bool{!p.top.assumed, !s.Stray, !s.Computed} {
				if sure {
					s.certainty += 1 << i
				}
			}
			all = append(all, s)
		}
	}
	all = mostCertain(all)
	mounted := map[string]int{} // by framework, less the stray ones
	for _, s := range all {
		if mounted[s.Framework]++; s.Stray {
			mounted[s.Framework] -= 2
		}
	}
	for i := range all {
		all[i].Stray = all[i].Stray && mounted[all[i].Framework] > 0
	}
	return all
}

// mostCertain keeps the best of the ways in which each route was reached: it
// may be by the program's own, and by another on which its router was lost.
func mostCertain(all []Served) []Served {
	type site struct {
		file, path string
		line       int
	}
	siteOf := func(s Served) site { return site{s.File, s.declared, s.Line} }
	best, followed := map[site]int{}, map[site]bool{}
	for _, s := range all {
		best[siteOf(s)] = max(best[siteOf(s)], s.certainty)
		if !s.Computed {
			followed[site{file: s.File, line: s.Line}] = true
		}
	}
	return slices.DeleteFunc(all, func(s Served) bool {
		return s.certainty < best[siteOf(s)] || s.Computed && followed[site{file: s.File, line: s.Line}]
	})
}

func (m *Machine) places(r *Router, below []*Router) (places []place) {
	below = append(below, r)
	for _, mount := range r.mounts {
		if m.roots[mount.root] || len(below) > maxNesting || len(places) >= maxPlaces || slices.Contains(below, mount.parent) {
			continue
		}
		if strings.Contains(mount.Prefix, Hole) && slices.ContainsFunc(r.mounts, func(other *Mount) bool {
			return other.parent == mount.parent && !strings.Contains(other.Prefix, Hole) // the default for a setting
		}) {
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
