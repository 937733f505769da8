package deployment

import (
	"cmp"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/brainsyncd/brainsyncd/internal/brain/checkout"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

type composeService struct {
	Image       string
	Build       short[struct{ Context, Dockerfile string }]
	Ports       []short[struct{ Published, Target string }]
	Volumes     []short[struct{ Source, Target string }]
	DependsOn   pairs `yaml:"depends_on"`
	Links       []string
	Environment pairs
}

// short is a value that Compose takes as one string or as a mapping.
type short[Long any] struct {
	text string
	long Long
}

func (s *short[Long]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		s.text = withDefaults(node.Value)
		return nil
	}
	return node.Decode(&s.long)
}

// pairs is a mapping, which Compose also takes as a list of NAME=value.
type pairs map[string]string

func (p *pairs) UnmarshalYAML(node *yaml.Node) error {
	*p = pairs{}
	if node.Kind == yaml.SequenceNode {
		for _, entry := range node.Content {
			name, value, _ := strings.Cut(entry.Value, "=")
			(*p)[name] = withDefaults(value)
		}
		return nil
	}
	var mapping map[string]yaml.Node
	err := node.Decode(&mapping)
	for name, value := range mapping {
		(*p)[name] = withDefaults(value.Value)
	}
	return err
}

// withDefaults reads ${NAME:-default} as its default, and leaves other variables named.
func withDefaults(text string) string {
	return os.Expand(text, func(variable string) string {
		if _, fallback, ok := strings.Cut(variable, "-"); ok && !strings.Contains(variable, "?") {
			return fallback
		}
		name, _, _ := strings.Cut(strings.ReplaceAll(variable, "?", ":"), ":")
		return "$" + name
	})
}

func readCompose(folder *checkout.Folder, file string) Topology {
	var compose struct{ Services map[string]composeService }
	if err := yaml.Unmarshal([]byte(folder.Text(file)), &compose); err != nil {
		folder.Fault(file, err)
		return Topology{}
	}
	t := Topology{Source: file, Tool: "Docker Compose"}
	all := slices.Sorted(maps.Keys(compose.Services))
	for _, name := range all {
		c := compose.Services[name]
		s := Service{Name: name, Image: publicImage(withDefaults(c.Image))}
		if context := cmp.Or(c.Build.text, c.Build.long.Context); context != "" || c.Build.long.Dockerfile != "" {
			s.Details = append(s.Details, "Built from "+path.Join(path.Dir(file), redact.String(context), cmp.Or(c.Build.long.Dockerfile, "Dockerfile")))
		}
		for _, port := range c.Ports {
			parts := strings.Split(cmp.Or(port.text, withDefaults(port.long.Published), port.long.Target), ":")
			s.Exposed = append(s.Exposed, "port "+parts[max(0, len(parts)-2)])
		}
		for _, v := range c.Volumes {
			source, target, _ := strings.Cut(v.text, ":")
			target, mode, _ := strings.Cut(target, ":")
			source, target = cmp.Or(source, v.long.Source), cmp.Or(target, v.long.Target)
			if isConfig := mode == "ro" || path.Ext(target) != "" || strings.Trim(source, "./") == ""; target != "" && !isConfig {
				s.Volumes = append(s.Volumes, Volume{source, target})
			}
		}
		for _, other := range all {
			if _, depends := c.DependsOn[other]; depends || slices.ContainsFunc(c.Links, func(link string) bool { return names(link, other) }) {
				s.need(other, "", "")
			}
			for _, setting := range slices.Sorted(maps.Keys(c.Environment)) {
				if names(c.Environment[setting], other) {
					s.need(other, setting, c.Environment[setting])
				}
			}
		}
		t.Services = append(t.Services, s)
	}
	return t
}
