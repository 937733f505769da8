package skills

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
)

// How many items of a list stand in SKILL.md, which must stay under 200 lines,
// and how many more in the reference file.
const (
	maxItems      = 15
	maxReferenced = 300
)

// page builds a skill's text, and the reference file for what does not fit.
type page struct {
	quoter
	body, reference strings.Builder
	referenced      bool // there may be a reference file
}

// render returns the content of each file of a skill; that of a file it does not need is "".
func render(s Skill, folder string, options settings.SkillGeneration, home string) map[string]string {
	f, p := s.Finding, page{quoter: quoter{home}, referenced: options.ProgressiveDisclosure}
	program := script(s, folder, options.IncludeCortexAPI)
	fmt.Fprintf(&p.body, "# %s\n", p.prose(title(s)))
	if f.Kind != finding.Tasks && f.Kind != finding.Recorded { // their action is to make this skill
		p.paragraph(p.advise(f.Action))
	}
	p.list("What the latest of them hold", "", each(s.Recorded, p.prose))
	p.list("Open tasks", "", each(f.Tasks, p.task))
	p.list("Files", "", each(f.Paths, p.code))
	p.list("Steps", "1.", each(f.Steps, p.step))
	if program != "" {
		p.paragraph(p.usage(f, path.Join(folder, scriptFile)))
	}
	p.list("Narrower or wider runs", "", each(slices.DeleteFunc(slices.Clone(f.Variants), isHarmful), p.step))
	p.list("Pitfalls", "", each(f.Pitfalls, p.pitfall))
	p.list("What it covers", "", each(f.Capabilities, p.prose))
	if options.Template != settings.Minimal {
		if len(s.Recorded) == 0 {
			p.list("Examples", "", each(f.Examples, p.prose))
		}
		p.body.WriteString("\n## Evidence\n")
		p.paragraph(evidence(f))
	}
	if options.Template == settings.Advanced {
		days := each(f.Evidence.Daily, func(d finding.DayCount) string { return d.Date + ": " + markdown.Count(d.Count, "time") })
		slices.Reverse(days)
		p.list("By day", "", days)
	}
	front := fmt.Sprintf("---\nname: %s\ndescription: %s\nmetadata:\n  generator: brainsyncd\n---\n\n", markdown.YAML(s.Name), markdown.YAML(p.description(s)))
	return map[string]string{
		skillFile:     front + inert(p.body.String()),
		scriptFile:    program,
		referenceFile: inert(strings.TrimPrefix(p.reference.String(), "\n")),
	}
}

func each[T any](items []T, line func(T) string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = line(item)
	}
	return lines
}

func (p *page) paragraph(text string) {
	if text != "" {
		p.body.WriteString("\n" + text + "\n")
	}
}

func (p *page) list(heading, marker string, lines []string) {
	write := func(to *strings.Builder, lines []string, from int) {
		fmt.Fprintf(to, "\n## %s\n\n", heading)
		for i, line := range lines {
			if marker == "" {
				fmt.Fprintf(to, "- %s\n", line)
			} else {
				fmt.Fprintf(to, "%d. %s\n", from+i, line)
			}
		}
	}
	if len(lines) == 0 {
		return
	}
	write(&p.body, lines[:min(len(lines), maxItems)], 1)
	switch more := len(lines) - maxItems; {
	case more > 0 && p.referenced:
		write(&p.reference, lines[maxItems:][:min(more, maxReferenced)], maxItems+1)
		p.paragraph(fmt.Sprintf("%d more are in [%s](%[2]s).", min(more, maxReferenced), referenceFile))
	case more > 0:
		p.paragraph(fmt.Sprintf("%d more are left out.", more))
	}
}

// title speaks to the agent. That of a request speaks to the person who made
// it, and that of tasks holds a count.
func title(s Skill) string {
	switch s.Finding.Kind {
	case finding.Request:
		return markdown.Capital(strings.ReplaceAll(s.Name, "-", " "))
	case finding.Tasks:
		return "Open " + strings.ReplaceAll(s.Finding.Domain, "_", " ") + " tasks"
	default:
		return s.Finding.Title
	}
}

// description is all that an agent sees of a skill before it loads it.
func (p *page) description(s Skill) string {
	f := s.Finding
	text := strings.TrimRight(title(s), ". ")
	commands := strings.Join(each(f.Steps, func(step finding.Step) string {
		return fill(step, func(v finding.Variable) string { return strings.ToUpper(v.Name) })
	}), ", ")
	if f.Kind == finding.Workflow && len(commands) <= 150 && !strings.Contains(text, "`") {
		text += " (" + commands + ")"
	}
	text += "."
	when := strings.TrimRight(f.When, ". ")
	if f.Kind == finding.Recorded && len(f.Examples) > 0 {
		when += ", such as: " + strings.TrimRight(f.Examples[0], ". ")
	}
	if when != "" {
		text += " Use when " + when + "."
	}
	// Angle brackets fail the validation of an upload, and the rest is live in a skill.
	text = strings.NewReplacer("<", "", ">", "", "`", "", "$", "", "@", "").Replace(p.general(text))
	return markdown.Clip(text, 500)
}

func (p *page) step(step finding.Step) string {
	line := p.code(step.Command)
	if step.Dir != "" {
		line += " in " + p.code(step.Dir)
	}
	if len(step.Variables) > 0 {
		line += " (for example " + strings.Join(each(step.Variables, func(v finding.Variable) string { return p.prose(v.Name) + ": " + p.code(v.Example) }), ", ") + ")"
	}
	if isHarmful(step) {
		line += ": destructive or outward, so run it only when the user asks"
	}
	return line
}

// usage says how to call the script, and what it leaves to its caller.
func (p *page) usage(f finding.Finding, file string) string {
	steps, call := scripted(f), "python3 "+file
	if strings.ContainsAny(file, " \t") {
		call = "python3 '" + file + "'"
	}
	for _, v := range variablesOf(steps) {
		call += " --" + v.Name + " <" + v.Name + ">"
	}
	var does []string
	if len(lookup(f)) > 0 {
		does = append(does, map[finding.Kind]string{finding.Tasks: "prints the tasks that are open now", finding.Recorded: "prints the latest of these events"}[f.Kind])
	}
	switch {
	case len(steps) == 0:
	case len(steps) < len(f.Steps):
		does = append(does, "runs only "+strings.Join(each(steps, func(s finding.Step) string { return p.code(s.Command) }), ", ")+"; the other steps are yours to run")
	case len(steps) == 1:
		does = append(does, "runs the step")
	default:
		does = append(does, "runs the steps in order and stops at the first that fails")
	}
	return "From the project's root, " + markdown.Code(call) + " " + strings.Join(does, ", then ") + "."
}

func (p *page) task(t finding.Task) string {
	return p.code(fmt.Sprintf("%s:%d", t.File, t.Line)) + " " + p.prose(t.Text)
}

func (p *page) pitfall(pitfall finding.Pitfall) string {
	line := p.prose(pitfall.Problem) + " (" + markdown.Count(pitfall.Times, "time") + ")"
	if remedy := p.advise(pitfall.Remedy); remedy != "" {
		line += ": " + remedy
	}
	return line
}

func evidence(f finding.Finding) string {
	e := f.Evidence
	if f.Kind == finding.Tasks {
		return "The project's task files hold " + markdown.Count(len(f.Tasks), "open task") + " of this domain."
	}
	text := "Seen " + markdown.Count(e.Times, "time")
	if e.Sessions > 0 {
		text += " in " + markdown.Count(e.Sessions, "session")
	}
	return fmt.Sprintf("%s, from %s to %s.", text, e.First.Local().Format(time.DateOnly), e.Last.Local().Format(time.DateOnly))
}
