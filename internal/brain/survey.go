package brain

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/architecture"
	"github.com/brainsyncd/brainsyncd/internal/brain/checkout"
	"github.com/brainsyncd/brainsyncd/internal/brain/deployment"
	"github.com/brainsyncd/brainsyncd/internal/brain/diagram"
	"github.com/brainsyncd/brainsyncd/internal/brain/documents"
	"github.com/brainsyncd/brainsyncd/internal/brain/methodology"
	"github.com/brainsyncd/brainsyncd/internal/codemap"
)

// Survey is all that a brain takes from the code. It is small beside the map,
// and is kept for as long as no file changes.
type Survey struct {
	documents.Overview
	Documents []documents.Document
	Canvases  map[string]*diagram.Diagram // by path
	Routes    []string                    // as routeOf spells them
	Faults    []string
}

// Inspect words and draws what a map shows. files are all of the project's, and remote is its git origin.
func (b *Brain) Inspect(m *codemap.Map, folder *checkout.Folder, files []string, remote string) Survey {
	m.Name, m.Description = b.Name, cmp.Or(b.Description, m.Description)
	system, runs := architecture.Read(m), deployment.Read(folder, files)
	overview := system.Overview()
	s := Survey{
		Overview:  documents.Overview{Description: m.Description, Stack: documents.Stack(m), Repository: webAddress(remote)},
		Documents: []documents.Document{documents.Folder(b.Folder).Architecture(system, overview, runs), documents.TechStack(m), documents.APIMap(system), documents.Schema(system)},
		Canvases: map[string]*diagram.Diagram{
			documents.ArchitectureCanvas: overview, documents.DataFlowCanvas: system.DataFlow(),
			documents.FeatureFlowCanvas: system.FeatureFlow(), documents.DeploymentCanvas: runs.Diagram(b.Name),
		},
	}
	for file, d := range s.Canvases {
		if len(d.Nodes) < 2 && file != documents.ArchitectureCanvas { // one card shows no flow
			d.Nodes = nil
		}
	}
	if i := slices.IndexFunc(files, func(file string) bool { return strings.EqualFold(file, "README.md") }); i >= 0 && b.Description == "" && len(s.Description) < 40 {
		s.Description = cmp.Or(methodology.Introduction(folder, files[i]), s.Description)
	}
	overview.About = s.Description
	for _, e := range m.Endpoints {
		s.Routes = append(s.Routes, routeOf(e.Method, e.Path))
	}
	for _, fault := range folder.Faults {
		s.Faults = append(s.Faults, fault.Error())
	}
	folder.Faults = nil
	return s
}

// routeOf spells parameters alike, whatever the framework.
func routeOf(method, path string) string {
	segments := strings.Split(strings.TrimSuffix(path, "/"), "/")
	for i, segment := range segments {
		if strings.ContainsAny(segment, ":{<[*") {
			segments[i] = "*"
		}
	}
	return method + " " + strings.Join(segments, "/")
}

// serves reports whether the code has an endpoint. A contract often leaves out the prefix.
func (s *Survey) serves(method, path string) bool {
	_, wanted, _ := strings.Cut(routeOf(method, path), " ")
	return slices.ContainsFunc(s.Routes, func(route string) bool {
		return strings.HasSuffix(route, wanted) && (strings.HasPrefix(route, method+" ") || strings.HasPrefix(route, "ANY "))
	})
}

// webAddress is where a git remote can be browsed, without any credentials. It is "" for a local path.
func webAddress(remote string) string {
	if host, repository, isSCP := strings.Cut(remote, ":"); isSCP && !strings.Contains(remote, "://") {
		remote = "ssh://" + host + "/" + repository
	}
	parsed, err := url.Parse(remote)
	if err != nil || !strings.Contains(parsed.Hostname(), ".") || strings.ContainsAny(parsed.Host, `<>"`) {
		return ""
	}
	address := url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: strings.TrimSuffix(parsed.Path, ".git")}
	if !strings.HasPrefix(parsed.Scheme, "http") {
		address.Scheme, address.Host = "https", parsed.Hostname()
	}
	return address.String()
}
