// Package deployment reads how a project runs from its Compose, Kubernetes and
// Docker files, and draws that. It keeps the names of settings, never their values.
package deployment

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/checkout"
	"github.com/brainsyncd/brainsyncd/internal/brain/diagram"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Service is a container that runs.
type Service struct {
	Name    string
	Image   string
	Details []string
	Exposed []string // how it is reached from outside
	Volumes []Volume
	Needs   []Need
}

// Volume is storage that outlives a container.
type Volume struct{ Name, Mount string }

// Need is one service's use of another.
type Need struct {
	Service string
	Setting string // the variable that holds its address, if one does
}

// Topology is what one description of a deployment says.
type Topology struct {
	Source   string // a file or a folder
	Tool     string
	Services []Service
}

const maxServices = 14

// Read finds the fullest description among a project's files. It has no services if there is none.
func Read(folder *checkout.Folder, files []string) Topology {
	var composes, manifests, dockerfiles []string
	for _, file := range files {
		name := strings.ToLower(path.Base(file))
		isYAML := strings.HasSuffix(name, ".yml") || strings.HasSuffix(name, ".yaml")
		switch {
		case isYAML && (strings.HasPrefix(name, "docker-compose") || strings.HasPrefix(name, "compose.")):
			composes = append(composes, file)
		case isYAML && lex.HasWord(file, "k8s kubernetes kube manifests kustomize deploy deployment deployments infra") && !lex.HasWord(file, "templates workflows"):
			manifests = append(manifests, file)
		case lex.HasWord(name, "dockerfile containerfile") && !lex.HasWord(name, "dockerignore md sh"):
			dockerfiles = append(dockerfiles, file)
		}
	}
	var best Topology
	for _, file := range likeliest(composes) {
		if best = readCompose(folder, file); len(best.Services) > 0 {
			break
		}
	}
	if cluster := readKubernetes(folder, likeliest(manifests)); len(cluster.Services) >= max(1, len(best.Services)) {
		best = cluster
	}
	if len(best.Services) == 0 {
		best = readDockerfiles(folder, likeliest(dockerfiles))
	}
	return best
}

// likeliest leaves out what serves tests or editors, and puts first what production is likely to use.
func likeliest(files []string) []string {
	files = slices.DeleteFunc(files, func(file string) bool {
		return lex.HasWord(file, "test tests testing testdata e2e cypress ci devcontainer github fixtures examples vendor debian rpm")
	})
	rank := func(file string) int {
		rank := strings.Count(file, "/") + 2*max(0, strings.Count(strings.ReplaceAll(strings.TrimPrefix(path.Base(file), "docker-"), "-", "."), ".")-1)
		if lex.HasWord(file, "prod production") {
			rank -= 3
		}
		if lex.HasWord(file, "dev development local override build docs") {
			rank += 10
		}
		return rank
	}
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return files
}

// names reports whether a setting's value holds a host, alone or in an address.
func names(value, host string) bool {
	if _, rest, isURL := strings.Cut(value, "://"); isURL {
		value = rest[strings.LastIndex(rest, "@")+1:]
	}
	rest, found := strings.CutPrefix(value, host)
	return found && (rest == "" || strings.ContainsRune(":/", rune(rest[0])) || strings.Contains(rest, ".svc"))
}

// need notes a use once. A setting that may merely equal the name, such as a user's, does not label it.
func (s *Service) need(service, setting, value string) {
	if value == service && !lex.HasWord(setting, "host hostname addr address server url endpoint") && !strings.HasSuffix(setting, "HOST") || service == s.Name {
		return
	}
	if i := slices.IndexFunc(s.Needs, func(n Need) bool { return n.Service == service }); i >= 0 {
		s.Needs[i].Setting = cmp.Or(s.Needs[i].Setting, setting)
	} else {
		s.Needs = append(s.Needs, Need{service, setting})
	}
}

func (s *Service) role() diagram.Role {
	image, _, _ := strings.Cut(path.Base(s.Image), ":")
	switch {
	case lex.HasWord(image, "postgres postgresql postgis pgvector pgautoupgrade timescaledb mysql mariadb mongo mongodb redis valkey memcached elasticsearch opensearch meilisearch clickhouse minio rabbitmq kafka nats zookeeper etcd cassandra qdrant"):
		return diagram.Storage
	case lex.HasWord(image, "nginx traefik caddy haproxy envoy kong pgbouncer"):
		return diagram.Gateway
	case lex.HasWord(image, "keycloak authelia authentik dex vault oauth2"):
		return diagram.Security
	case lex.HasWord(image, "mailhog mailpit maildev chrome gotenberg tika prometheus grafana jaeger adminer pgadmin4"):
		return diagram.External
	}
	return diagram.Backend
}

// Diagram draws the services, what reaches them and what they keep.
func (t Topology) Diagram(project string) *diagram.Diagram {
	const outside, front, backing, kept = "Outside", "Services", "Backing services", "Volumes"
	d := diagram.New(project+": deployment", outside, front, backing, kept)
	d.Note = "As " + t.Source + " (" + t.Tool + ") describes it."
	services := t.Services[:min(len(t.Services), maxServices)]
	for _, s := range services {
		n := diagram.Node{ID: s.Name, Title: s.Name, Role: s.role(), Band: front, Lines: append([]string{s.Image}, s.Details...)}
		if (n.Role == diagram.Storage || n.Role == diagram.External) && len(s.Needs) == 0 {
			n.Band = backing
		}
		d.Add(n)
	}
	for _, s := range services {
		for _, need := range s.Needs {
			d.Connect(s.Name, need.Service, markdown.Clip(cmp.Or(need.Setting, "depends on"), 26))
		}
	}
	for _, s := range services {
		if n := d.Find(s.Name); len(s.Exposed) > 0 && n.Band == backing {
			n.Lines = append(n.Lines, "Published: "+strings.Join(s.Exposed, ", "))
		} else if len(s.Exposed) > 0 {
			d.Add(diagram.Node{ID: "/users", Title: "Users", Role: diagram.Client, Band: outside})
			d.Connect("/users", s.Name, markdown.Clip(strings.Join(s.Exposed, ", "), 30))
		}
		for _, v := range s.Volumes {
			if len(d.Nodes) < maxServices+8 {
				d.Add(diagram.Node{ID: "/volume/" + v.Name, Title: v.Name, Role: diagram.Storage, Band: kept})
			}
			d.Connect(s.Name, "/volume/"+v.Name, markdown.Clip(v.Mount, 30))
		}
	}
	if left := len(t.Services) - len(services); left > 0 {
		d.Note += " Left out: " + markdown.Count(left, "more service") + "."
	}
	return d.Layout()
}
