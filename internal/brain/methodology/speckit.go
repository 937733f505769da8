package methodology

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/brainsyncd/brainsyncd/internal/brain/checkout"
)

// readSpecKit reads the constitution, and the folder of each feature.
func readSpecKit(folder *checkout.Folder, p *Plan) {
	p.Vision.File = ".specify/memory/constitution.md"
	principles := Section{Title: "Principles"}
	for _, s := range load(folder, p.Vision.File).section("Core Principles", "Principles").children() {
		if title := clean(s.heading); title != "" {
			principles.Items = append(principles.Items, Item{Text: title, Detail: s.gist()})
		}
	}
	p.Vision.add(principles)
	for _, file := range folder.Glob("specs/*/spec.md") {
		readFeature(folder, path.Dir(file), p)
	}
	slices.SortStableFunc(p.Units, byNumber)
	switch u := p.Current(); {
	case u == nil:
	case u.Total > 0:
		p.Stage = "implement"
	case folder.Has(path.Dir(u.File) + "/plan.md"):
		p.Stage = "tasks"
	default:
		p.Stage = "plan"
	}
}

func readFeature(folder *checkout.Folder, dir string, p *Plan) {
	spec, plan, name := load(folder, dir+"/spec.md"), load(folder, dir+"/plan.md"), path.Base(dir)
	u := Unit{Kind: "Feature", Name: name, File: dir + "/spec.md", Goal: cmp.Or(plan.section("Summary").lead(), spec.section("Primary User Story").lead())}
	slug := name
	if n, rest, _ := strings.Cut(name, "-"); len(n) <= 4 && strings.Trim(n, "0123456789") == "" { // longer ones are times
		u.Number, slug = number(n), rest
	}
	if u.Title = cmp.Or(spec.title(), spelled(slug)); statusOf(spec.field("Status")) == Completed {
		u.Status = Completed
	}
	u = withTasks(folder, u, dir+"/tasks.md")
	p.Units = append(p.Units, u)

	feature := Paper{Name: name, Title: u.Label(), File: u.File, Summary: u.Goal}
	stories, requirements, criteria := Section{Title: "User stories"}, Section{Title: "Requirements"}, Section{Title: "Success criteria"}
	for _, s := range spec.all() {
		if title := clean(s.heading); strings.HasPrefix(title, "User Story ") {
			stories.Items = append(stories.Items, Item{Text: title, Detail: s.lead()})
		}
	}
	for _, item := range spec.items() { // by their ids, which stay when the headings are translated
		switch id, _, _ := strings.Cut(item.Text, "-"); id {
		case "FR", "NFR":
			requirements.Items = append(requirements.Items, item)
		case "SC":
			criteria.Items = append(criteria.Items, item)
		}
		if match := patterns().question.FindStringSubmatch(item.Text); match != nil && u.Status != Completed && !strings.Contains(item.Text, "specific question") {
			p.Questions = append(p.Questions, match[1]+" ("+u.Label()+")")
		}
	}
	feature.add(stories)
	feature.add(requirements)
	feature.add(criteria)
	p.Specs = append(p.Specs, feature)

	data := Paper{Name: name, Title: u.Label(), File: u.File}
	data.add(Section{Title: "Entities", Items: spec.section("Key Entities").items()})
	if data.Empty() {
		data.File = dir + "/data-model.md"
		data.add(entities(load(folder, data.File)))
	}
	p.DataModels = append(p.DataModels, data)

	contract := Paper{Name: name, Title: u.Label(), File: dir + "/contracts"}
	for _, file := range folder.Glob(contract.File + "/*.*") {
		contract.add(Section{Title: path.Base(file), Items: operations(file, folder.Text(file))})
	}
	p.Contracts = append(p.Contracts, contract)
	for _, row := range plan.section("Complexity Tracking").rows(2) {
		if row[1] != "" {
			p.Deviations = append(p.Deviations, Decision{Text: row[0], Why: row[1], Scope: u.Label(), File: dir + "/plan.md"})
		}
	}
	if folder.Has(dir + "/research.md") {
		p.Research = append(p.Research, study(folder, dir+"/research.md", name))
	}
}

func entities(model page) Section {
	found := Section{Title: "Entities"}
	for _, s := range model.section("Entities", "Core Entities", "Entity Definitions").children() {
		found.Items = append(found.Items, Item{Text: clean(patterns().ordinal.ReplaceAllString(s.heading, "")), Detail: cmp.Or(s.field("Purpose", "Description"), s.lead())})
	}
	return found
}

// operations lists the endpoints that a contract names, in OpenAPI or in Markdown.
func operations(file, text string) (items []Item) {
	if path.Ext(file) == ".md" {
		for _, match := range patterns().route.FindAllStringSubmatch(text, -1) {
			if item := (Item{Text: clean(match[1] + " " + match[2])}); !slices.Contains(items, item) {
				items = append(items, item)
			}
		}
		return items
	}
	var contract struct {
		Paths map[string]map[string]struct{ Summary string }
	}
	_ = yaml.Unmarshal([]byte(text), &contract) // contracts come in any format, and what is no operation is of another shape
	for _, url := range slices.Sorted(maps.Keys(contract.Paths)) {
		for _, method := range []string{"get", "post", "put", "patch", "delete"} {
			if operation, ok := contract.Paths[url][method]; ok {
				items = append(items, Item{Text: clean(strings.ToUpper(method) + " " + url), Detail: clean(operation.Summary)})
			}
		}
	}
	return items
}
