package documents

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/architecture"
	"github.com/brainsyncd/brainsyncd/internal/brain/deployment"
	"github.com/brainsyncd/brainsyncd/internal/brain/diagram"
	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// The canvases, below the brain's folder.
const (
	ArchitectureCanvas = "canvas/architecture.canvas"
	DataFlowCanvas     = "canvas/data-flow.canvas"
	FeatureFlowCanvas  = "canvas/feature-flow.canvas"
	DeploymentCanvas   = "canvas/deployment.canvas"
)

const maxComponents = 40

// Architecture words ARCHITECTURE.md.
func (f Folder) Architecture(s *architecture.System, overview *diagram.Diagram, runs deployment.Topology) Document {
	d := Document{Path: "ARCHITECTURE.md", Title: "Architecture", Type: "architecture", About: "components and how they depend on each other"}
	if len(overview.Edges) > 0 {
		d.section("Overview", mermaid(overview.Mermaid()), list([]string{
			f.link(ArchitectureCanvas, "Architecture canvas"), f.link(DataFlowCanvas, "Data flow canvas"),
			f.link(FeatureFlowCanvas, "Feature flow canvas"), f.link(DeploymentCanvas, "Deployment canvas"),
		}))
	}
	shown := slices.Clone(s.Components[:min(len(s.Components), maxComponents)])
	slices.SortFunc(shown, func(a, b *architecture.Component) int {
		return cmp.Or(cmp.Compare(slices.Index(architecture.Kinds, a.Kind), slices.Index(architecture.Kinds, b.Kind)), cmp.Compare(a.Name, b.Name))
	})
	var rows [][]string
	var programs []string
	for _, c := range shown {
		uses := each(c.Uses, func(u architecture.Use) string { return u.Component.Name })
		holds := cmp.Or(markdown.Escape(c.Purpose), markdown.Escape(strings.Join(first(6, c.Contents()), ", ")))
		rows = append(rows, []string{markdown.Code(c.Name), markdown.Escape(c.Summary()), holds, codes(4, uses)})
		for _, file := range c.Programs {
			programs = append(programs, markdown.Code(file)+around(": ", markdown.Escape(s.File(file).Purpose), ""))
		}
	}
	d.section("Components", table([]string{"Component", "Role", "Holds", "Imports"}, rows),
		when(len(s.Components) > len(shown), markdown.Count(len(s.Components)-len(shown), "smaller component")+" left out."))
	d.section("Entry Points", list(first(12, programs)))
	d.section("Most Imported Files", list(hubs(s.Map)))
	d.section("Integration Points", list(integrations(s)))
	if len(runs.Services) > 1 {
		d.section("Deployment", "From "+markdown.Code(runs.Source)+" ("+runs.Tool+").", services(runs))
	}
	d.block("gaps", callout("warning", "Not fully mapped", list(append(
		each(s.Unparsed, func(language string) string { return "This build has no parser for " + language + "." }),
		first(5, each(s.Problems, func(p codemap.Problem) string { return markdown.Code(p.File) + ": " + markdown.Escape(p.Cause) }))...))))
	return d
}

// hubs lists the files whose change reaches furthest.
func hubs(m *codemap.Map) []string {
	users := map[string]int{}
	var files []*codemap.File
	for i := range m.Files {
		file := &m.Files[i]
		for _, user := range file.ImportedBy {
			if path.Dir(user) != path.Dir(file.Path) && m.File(user).Type != codemap.TypeTest {
				users[file.Path]++
			}
		}
		if users[file.Path] >= 5 && len(file.Definitions) > 0 {
			files = append(files, file)
		}
	}
	slices.SortStableFunc(files, func(a, b *codemap.File) int { return cmp.Compare(users[b.Path], users[a.Path]) })
	return each(files[:min(len(files), 8)], func(file *codemap.File) string {
		return fmt.Sprintf("%s, by %d files in other folders%s", markdown.Code(file.Path), users[file.Path], around(": ", markdown.Escape(file.Purpose), ""))
	})
}

func integrations(s *architecture.System) []string {
	return each(slices.Concat(s.Stack.Databases, s.Stack.Services, s.Stack.Auth), func(name string) string {
		users := each(s.Components, func(c *architecture.Component) string {
			return when(slices.Contains(slices.Concat(c.Stack.Databases, c.Stack.Services, c.Stack.Auth), name), c.Name)
		})
		return around("**"+name+"**, from ", codes(4, users), "")
	})
}

func services(t deployment.Topology) string {
	var rows [][]string
	for _, s := range t.Services {
		rows = append(rows, []string{
			markdown.Code(s.Name), cmp.Or(markdown.Code(s.Image), markdown.Escape(strings.Join(s.Details, "; "))), markdown.Escape(strings.Join(s.Exposed, ", ")),
			codes(6, each(s.Needs, func(n deployment.Need) string { return n.Service })), codes(4, each(s.Volumes, func(v deployment.Volume) string { return v.Name })),
		})
	}
	return table([]string{"Service", "Image", "Exposed", "Needs", "Volumes"}, rows)
}

// Stack lists the technology by role, for the README and TECH-STACK.md.
func Stack(m *codemap.Map) string {
	return list(each(m.Roles(), func(r codemap.Role) string {
		name := map[string]string{"orm": "ORM"}[r.Name]
		return labelled(cmp.Or(name, markdown.Capital(r.Name)), markdown.Escape(strings.Join(r.Technologies, ", ")))
	}))
}

const maxDependencies = 60 // of one manifest

// TechStack words TECH-STACK.md.
func TechStack(m *codemap.Map) Document {
	d := Document{Path: "TECH-STACK.md", Title: "Tech Stack", Type: "tech-stack", About: "technologies and dependencies"}
	d.section("Stack", Stack(m))
	if len(m.Packages) > 1 {
		d.section("Packages", list(first(40, each(m.Packages, func(p codemap.Package) string {
			return markdown.Code(p.Manifest) + around(": ", markdown.Escape(markdown.Join(" – ", p.Name, p.Description)), "")
		}))))
	}
	var manifests, paragraphs []string
	named := map[string]*[2][]string{} // by manifest: what ships, and what only serves development
	for _, dependency := range m.Dependencies {
		if named[dependency.Manifest] == nil {
			named[dependency.Manifest], manifests = new([2][]string), append(manifests, dependency.Manifest)
		}
		lists := named[dependency.Manifest]
		if dependency.Dev {
			lists[1] = append(lists[1], dependency.Name)
		} else {
			lists[0] = append(lists[0], markdown.Code(dependency.Name)+around(" ", markdown.Escape(dependency.Version), ""))
		}
	}
	slices.SortFunc(manifests, func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")), cmp.Compare(a, b))
	})
	for _, manifest := range manifests[:min(len(manifests), 30)] {
		paragraphs = append(paragraphs, "### "+markdown.Code(manifest), list(first(maxDependencies, named[manifest][0])), around("For development: ", codes(maxDependencies, named[manifest][1]), ""))
	}
	d.section("Dependencies", when(len(manifests) > 1, "Each is listed under the first manifest that names it."), markdown.Join("\n\n", paragraphs...))
	return d
}
