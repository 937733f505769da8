package deployment

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/brain/checkout"
)

// draw returns the cards and arrows that some files give, and their faults.
func draw(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	folder, err := checkout.Open(root)
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	d := Read(folder, slices.Sorted(maps.Keys(files))).Diagram("shop")
	var out strings.Builder
	for _, n := range d.Nodes {
		fmt.Fprintln(&out, n.Title, n.Role, n.Lines)
	}
	for _, e := range d.Edges {
		fmt.Fprintf(&out, "%s -%s-> %s\n", d.Find(e.From).Title, e.Label, d.Find(e.To).Title)
	}
	return out.String() + fmt.Sprint(folder.Faults)
}

const compose = `x-env: &env
  environment:
    DATABASE_URL: postgres://shop:hunter2@db:5432/shop
    DB_USER: cache
services:
  web:
    <<: *env
    build: {context: ., dockerfile: web.Dockerfile}
    ports: ["127.0.0.1:${PORT:-8080}:80", {published: 443, target: 8443}]
    volumes: [./nginx.conf:/etc/nginx.conf, {source: uploads, target: /uploads}]
    depends_on: {queue: {condition: service_started}}
  db: {image: "postgres:16", ports: [5432], environment: [POSTGRES_PASSWORD=hunter2]}
  cache: {image: redis}
  queue: {image: rabbitmq}
`

const cluster = `apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  replicas: 3
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      containers: [{image: "shop/api:2", env: [{name: PGHOST, value: pg.default.svc.cluster.local}]}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres}
spec:
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{image: postgres, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates: [{metadata: {name: data}}]
---
{apiVersion: v1, kind: Service, metadata: {name: pg}, spec: {selector: {app: db}}}
---
{apiVersion: v1, kind: Service, metadata: {name: api}, spec: {selector: {app: api}, ports: [{port: 80}]}}
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {rules: [{http: {paths: [{path: /api, backend: {service: {name: api}}}]}}]}}
`

const dockerfile = "ARG BASE=alpine:3\nFROM golang AS build\nEXPOSE 1\nFROM --platform=linux/amd64 $BASE\nENV PORT=80 \\\n  KEY=hunter2\nEXPOSE $PORT\nVOLUME [\"/data\"]\nENTRYPOINT [\"/bin/shop\", \"serve\"]\n"

func TestDiagrams(t *testing.T) {
	for name, c := range map[string]struct {
		files       map[string]string
		want, avoid []string
	}{
		"compose": {
			map[string]string{"compose.yaml": "\ufeff" + strings.ReplaceAll(compose, "\n", "\r\n"), "docker-compose.dev.yml": "services: {debugger: {image: x}}"},
			[]string{"Users -port 8080, port 443-> web", "web -DATABASE_URL-> db", "web -depends on-> queue", "web -/uploads-> uploads", "db storage [postgres:16 Published: port 5432]", "Built from web.Dockerfile"},
			[]string{"hunter2", "debugger", "-> cache", "nginx.conf"},
		},
		"kubernetes": {
			map[string]string{"k8s/all.yaml": cluster, "k8s/chart.yaml": "apiVersion: {{ .v }}: ["},
			[]string{"Users -Ingress /api-> api", "api -PGHOST-> postgres", "postgres -/data-> postgres/data", "Deployment, 3 replicas"},
			[]string{"chart.yaml"},
		},
		"docker": {
			map[string]string{"Dockerfile": dockerfile, "test/docker-compose.yml": compose},
			[]string{"Users -port 80-> container", "[Based on alpine:3 Runs shop]", "-> /data"},
			[]string{"hunter2", "port 1", "web"},
		},
		"broken": {map[string]string{"compose.yml": "services: ["}, []string{"[compose.yml: yaml:"}, []string{"->"}},
	} {
		got := draw(t, c.files)
		for _, text := range slices.Concat(c.want, c.avoid) {
			if strings.Contains(got, text) != slices.Contains(c.want, text) {
				t.Errorf("%s: wrong about %q in\n%s", name, text, got)
			}
		}
	}
}

func FuzzDockerfile(f *testing.F) {
	f.Add(dockerfile)
	f.Fuzz(func(t *testing.T, text string) {
		if s, runs := readDockerfile(text); len(s.Exposed) > 0 && !runs {
			t.Error("a port, but nothing runs")
		}
	})
}
