package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/brainsyncd/brainsyncd/"

// layers is the order in which data flows. A package may import its own layer
// and those before it. An entry also stands for the packages below it, and
// internal/ for all that no other entry names: the planners.
var layers = [][]string{
	{
		"internal/event", "internal/config", "internal/project", "internal/git", "internal/markdown", "internal/redact",
		"internal/lex", "internal/parallel", "internal/shell", "internal/statefile", "internal/version", "internal/testenv",
	},
	{"internal/source", "internal/writer", "watch", "deploy"},
	{"internal"},
	{"store"},
	{"internal/engine"},
	{"internal/rpc"},
	{"daemon", "internal/hook", "internal/mcp", "internal/web"},
	{"internal/cli"},
	{"cmd", "internal/bench"},
}

// soleImporters keeps each of the four libraries, and its traps, in one package.
var soleImporters = map[string]string{
	"go.etcd.io/bbolt":             "store",
	"github.com/fsnotify/fsnotify": "watch",
	"github.com/kardianos/service": "deploy",
	"github.com/robfig/cron/v3":    "internal/config",
}

func layerOf(t *testing.T, pkg string) int {
	for name := pkg; name != ""; name = name[:max(0, strings.LastIndex(name, "/"))] {
		if i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) }); i >= 0 {
			return i
		}
	}
	t.Fatalf("%s is in no layer", pkg)
	return 0
}

func TestDataFlowsOneWay(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		names := strings.Fields(line)
		pkg := strings.TrimPrefix(names[0], module)
		for _, imported := range names[1:] {
			if owner, ok := soleImporters[imported]; ok && pkg != owner {
				t.Errorf("%s imports %s, which only %s may", pkg, imported, owner)
			}
			if ours, ok := strings.CutPrefix(imported, module); ok && layerOf(t, ours) > layerOf(t, pkg) {
				t.Errorf("%s imports %s, which comes later in the flow", pkg, ours)
			}
		}
	}
}
