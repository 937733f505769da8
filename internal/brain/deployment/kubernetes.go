package deployment

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/brainsyncd/brainsyncd/internal/brain/checkout"
)

// maxManifests bounds what is read of a repository that holds a whole fleet.
const maxManifests = 300

type metadata struct {
	Name   string
	Labels map[string]string
}

type podTemplate struct {
	Metadata metadata
	Spec     struct {
		Containers []struct {
			Image        string
			Env          []struct{ Name, Value string }
			VolumeMounts []struct {
				Name      string
				MountPath string `yaml:"mountPath"`
			} `yaml:"volumeMounts"`
		}
		Volumes []struct {
			Name  string
			Claim struct {
				Name string `yaml:"claimName"`
			} `yaml:"persistentVolumeClaim"`
		}
	}
}

// object holds the fields of workloads, Services and Ingresses together.
type object struct {
	Kind     string
	Metadata metadata
	Spec     struct {
		Replicas    int
		Template    podTemplate
		JobTemplate struct {
			Spec struct{ Template podTemplate }
		} `yaml:"jobTemplate"`
		Claims []struct{ Metadata metadata } `yaml:"volumeClaimTemplates"`

		Type     string
		Selector pairs
		Ports    []struct{ Port string }

		Rules []struct {
			HTTP struct {
				Paths []struct {
					Path    string
					Backend struct{ Service struct{ Name string } }
				}
			}
		}
	}
}

func (o *object) pod() *podTemplate {
	if o.Kind == "CronJob" {
		return &o.Spec.JobTemplate.Spec.Template
	}
	return &o.Spec.Template
}

func (o *object) selects(workload *object) bool {
	for key, value := range o.Spec.Selector {
		if workload.pod().Metadata.Labels[key] != value {
			return false
		}
	}
	return o.Kind == "Service" && len(o.Spec.Selector) > 0
}

func readKubernetes(folder *checkout.Folder, files []string) Topology {
	t := Topology{Tool: "Kubernetes"}
	var workloads, network []*object
	for _, file := range files[:min(len(files), maxManifests)] {
		text := folder.Text(file)
		if !strings.Contains(text, "apiVersion") || strings.Contains(text, "{{") { // a template is no YAML yet
			continue
		}
		for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
			o := new(object)
			err := decoder.Decode(o)
			if _, otherShape := errors.AsType[*yaml.TypeError](err); err != nil && !otherShape {
				if !errors.Is(err, io.EOF) {
					folder.Fault(file, err)
				}
				break
			}
			known := slices.ContainsFunc(workloads, func(w *object) bool { return w.Metadata.Name == o.Metadata.Name }) // an overlay repeats it
			if containers := o.pod().Spec.Containers; len(containers) > 0 && containers[0].Image != "" && !known {
				workloads, t.Source = append(workloads, o), cmp.Or(t.Source, path.Dir(file)+"/")
			} else if o.Kind == "Service" || o.Kind == "Ingress" {
				network = append(network, o)
			}
		}
	}
	for _, w := range workloads {
		s := w.service()
		for _, o := range network {
			if o.selects(w) {
				s.Exposed = append(s.Exposed, o.waysIn(network)...)
			}
			for _, other := range workloads {
				if o.selects(other) {
					w.addNeeds(&s, o.Metadata.Name, other.Metadata.Name)
				}
			}
		}
		s.Exposed = slices.Compact(s.Exposed)
		t.Services = append(t.Services, s)
	}
	return t
}

func (o *object) service() Service {
	pod := o.pod().Spec
	s := Service{Name: o.Metadata.Name, Image: publicImage(pod.Containers[0].Image), Details: []string{o.Kind}}
	if o.Spec.Replicas > 1 {
		s.Details[0] += fmt.Sprintf(", %d replicas", o.Spec.Replicas)
	}
	claims := map[string]string{}
	for _, v := range pod.Volumes {
		claims[v.Name] = v.Claim.Name
	}
	for _, c := range o.Spec.Claims {
		claims[c.Metadata.Name] = o.Metadata.Name + "/" + c.Metadata.Name
	}
	for _, mount := range pod.Containers[0].VolumeMounts {
		if claims[mount.Name] != "" {
			s.Volumes = append(s.Volumes, Volume{claims[mount.Name], mount.MountPath})
		}
	}
	return s
}

func (o *object) addNeeds(s *Service, host, workload string) {
	for _, container := range o.pod().Spec.Containers {
		for _, setting := range container.Env {
			if names(setting.Value, host) {
				s.need(workload, setting.Name, setting.Value)
			}
		}
	}
}

// waysIn says how a Service is reached from outside the cluster.
func (o *object) waysIn(network []*object) (ways []string) {
	for _, ingress := range network {
		for _, rule := range ingress.Spec.Rules {
			for _, p := range rule.HTTP.Paths {
				if p.Backend.Service.Name == o.Metadata.Name {
					ways = append(ways, strings.TrimSpace("Ingress "+p.Path))
				}
			}
		}
	}
	if (o.Spec.Type == "LoadBalancer" || o.Spec.Type == "NodePort") && len(o.Spec.Ports) > 0 {
		ways = append(ways, o.Spec.Type+" "+o.Spec.Ports[0].Port)
	}
	return ways
}
