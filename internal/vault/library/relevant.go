package library

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/tasks"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/subject"
)

// mostRelevant is how many notes are worth an agent's context for one task.
const mostRelevant = 3

// domain ties the words of a task to the keywords in the names and tags of notes.
type domain struct{ tag, cues, keywords string }

func domains() []domain {
	return []domain{
		{"security", "security,auth,authentication,authorization,secret,secrets,token,encrypt,permission,segurança", "security"},
		{"performance", "performance,latency,cache,slow,throughput,profiling,desempenho", "performance"},
		{"data", "database,sql,migration,migrations,schema,postgres,postgresql,sqlite,mysql,etl,dados", "data,database"},
		{"devops", "deploy,deployment,docker,kubernetes,k8s,ci,pipeline,helm,terraform", "devops"},
		{"devops", "shared infrastructure,infrastructure,infra,shared base,base image,infraestrutura", "shared-bases"},
		{"delivery", "test,tests,testing,coverage,e2e,teste,testes", "testing-strategy"},
		{"delivery", "release,delivery,rollout,entrega", "delivery"},
		{"ai-sdlc", "ai-sdlc,agent,agents,llm,skill,skills,hseos,agente,agentes", "ai-sdlc,hseos,agent-skills,context-management"},
		{"ai-sdlc", "context,compaction,contexto", "context-management"},
		{"governance", "governance,policy,compliance,constitution,governança", "hseos-seven-laws,constitution,governance"},
		{"architecture", "event,events,event-driven,messaging,queue,kafka,rabbitmq,pubsub,broker,eventos,mensageria", "event-driven,event-sourcing"},
		{"architecture", "api,apis,endpoint,endpoints,rest,graphql,grpc,openapi", "api-design"},
		{"architecture", "architecture,ddd,domain model,bounded context,aggregate,hexagonal,arquitetura", "architecture,canonical,hexagonal,ddd"},
	}
}

func (d domain) covers(text string) bool {
	return tasks.NewKeywords(strings.Split(d.cues, ",")).In(text)
}

// DomainTag is the tag for a note on this text, or "" if no domain is evident.
func DomainTag(text string) string {
	for _, d := range domains() {
		if d.covers(text) {
			return d.tag
		}
	}
	return ""
}

// Match is a note worth reading for a task.
type Match struct {
	Ref
	Keywords []string `json:"keywords,omitempty"` // of the task's domains, found in its name or tags
	score    float64
}

// Relevant ranks the notes in force for a task and returns the best, if any
// bear on it: by domain keywords, and by the task's words, rare ones counting most.
func (l Library) Relevant(task string) []Match {
	wanted := subject.Of(task)
	var keywords []string
	for _, d := range domains() {
		if d.covers(task) {
			keywords = append(keywords, strings.Split(d.keywords, ",")...)
		}
	}
	notes := slices.DeleteFunc(slices.Clone(l), func(n Note) bool { return !n.inForce() })
	weights, holders := make([]map[string]float64, len(notes)), map[string]int{}
	for i, note := range notes {
		weights[i] = note.weigh(wanted)
		for term := range weights[i] {
			holders[term]++
		}
	}

	var matches []Match
	for i, note := range notes {
		match, evidence := Match{Ref: note.Ref, Keywords: note.keywords(keywords)}, 0.0
		for term, weight := range weights[i] {
			match.score += weight * math.Log(1+float64(len(notes))/float64(holders[term]))
			evidence += weight
		}
		match.score = math.Round(1e3 * (match.score + float64(len(match.Keywords))*2*math.Log(1+float64(len(notes)))))
		// One word of a long task, somewhere in a body, is chance.
		if len(match.Keywords) > 0 || evidence >= min(2, 0.75*float64(len(wanted))-0.25) && evidence > 0 {
			matches = append(matches, match)
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.score, a.score) })
	return matches[:min(len(matches), mostRelevant)]
}

// weigh says how much the note is about each wanted term that it holds.
func (n Note) weigh(wanted subject.Terms) map[string]float64 {
	weights, body := map[string]float64{}, 1.0
	if len(n.body) > 1000 { // a long text holds almost any common word
		body = 0.5
	}
	for _, field := range []struct {
		text   string
		weight float64
	}{{n.body, body}, {n.Summary, 1.5}, {n.Title + " " + Unnumbered(vault.NoteName(n.Path)), 2}} {
		for term := range wanted.In(field.text) {
			weights[term] = field.weight
		}
	}
	return weights
}

func (n Note) keywords(wanted []string) []string {
	// Every note that HSEOS writes carries its name as prefix and tag, which says nothing of the subject.
	tags := strings.ReplaceAll(n.Property("tags"), "hseos,", "")
	name := "-" + strings.ToLower(strings.NewReplacer(" ", "-", ",", "-", "_", "-").Replace(vault.NoteName(n.Path)+" "+tags)) + "-"
	var found []string
	for _, keyword := range wanted {
		in := name
		if keyword == "hseos" {
			in = strings.TrimPrefix(name, "-hseos")
		}
		if strings.Contains(in, "-"+keyword+"-") && !slices.Contains(found, keyword) {
			found = append(found, keyword)
		}
	}
	return found
}

// Fill tops up matches with the newest notes in force. A session's brief uses
// it, since what the session will be about is not known yet.
func (l Library) Fill(matches []Match) []Match {
	newest := slices.Clone(l)
	slices.SortStableFunc(newest, func(a, b Note) int { return strings.Compare(b.Property("created"), a.Property("created")) })
	for _, note := range newest {
		if len(matches) < mostRelevant && note.inForce() && !slices.ContainsFunc(matches, func(m Match) bool { return m.Path == note.Path }) {
			matches = append(matches, Match{Ref: note.Ref})
		}
	}
	return matches
}
