package codemap_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

func TestOutlineFollowsRecentWork(t *testing.T) {
	testenv.Home(t)
	files := map[string]string{"core.go": "package a\nfunc Core() {}\n", "helper.go": "package a\nfunc Helper() {}\n"}
	for i := range 40 {
		files[fmt.Sprintf("f%02d.go", i)] = fmt.Sprintf("package a\nfunc F%d() { Core() }\n", i)
	}
	files["f30.go"] = "package a\nfunc F30() { Helper() }\n"
	root := testenv.Dir(t)
	testenv.Write(t, root, files)
	m := build(t, root, nil)
	if first := m.Outline(100, nil).Files[0]; first != "core.go" {
		t.Errorf("with no work in hand, %s comes first", first)
	}

	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	weights, err := codemap.Activity(event.List{
		{ID: "1", Kind: event.Edit, Time: now.Add(-time.Hour), Summary: "f30.go"},
		{ID: "2", Kind: event.Commit, Time: now.AddDate(0, 0, -20), Paths: []string{"f10.go"}},
		{ID: "3", Kind: event.Commit, Time: now, Paths: []string{"f20.go"}, Machine: true},
		{ID: "4", Kind: event.Edit, Time: now.Add(time.Hour), Summary: "f21.go"},
	}, now)
	if err != nil {
		t.Fatal(err)
	}
	if got := m.Outline(100, weights).Files[:4]; !slices.Equal(got, []string{"f30.go", "helper.go", "core.go", "f10.go"}) {
		t.Errorf("order: %v", got)
	}
	for _, budget := range []int{1, 10, 55, 300, 5000} {
		if o := m.Outline(budget, weights); o.Tokens > budget || len(o.Files)+o.Omitted != len(files) || o.Omitted > 0 && o.Tokens < budget-10 {
			t.Errorf("budget %d: %d tokens, %d files, %d omitted", budget, o.Tokens, len(o.Files), o.Omitted)
		}
	}
}
