package detect

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
)

const (
	minTasks       = 2
	maxDomainPaths = 10
)

func domainKey(domain string) string { return "domain:" + domain }

// taskDomains finds the fields of work in which open tasks pile up, with the
// files that those tasks name and the commands of that field.
func taskDomains(h *History) []finding.Finding {
	if len(h.backlogs) == 0 {
		return nil
	}
	commands := usages(h.commands, func(s *shell.Step) bool {
		return s.Risk != shell.Harmful && s.Program != "git" && (s.Role.IsCheck() || distinctive(s))
	})
	var found []finding.Finding
	for _, domain := range tasks.AllDomains() {
		f := finding.Finding{Key: domainKey(domain.Name), Kind: finding.Tasks, Form: finding.Skill, Name: domain.Skill, Domain: domain.Name}
		inFile, tended := map[string]int{}, 0
		for _, b := range h.backlogs {
			for _, task := range b.Open {
				if task.IsAbout(domain.Name, b.detailed) {
					f.Tasks = append(f.Tasks, finding.Task{File: task.File, Line: task.Line, Text: task.Text})
					if inFile[task.File]++; !b.neglected {
						tended++
					}
				}
			}
		}
		if domain.Skill == "" || len(f.Tasks) < minTasks {
			continue
		}
		for _, u := range commands {
			if slices.Contains(tasks.Domains(u.name), domain.Name) && len(f.Steps) < 3 {
				f.Steps = append(f.Steps, u.usual().render())
			}
		}
		field := strings.ReplaceAll(domain.Name, "_", " ")
		f.Paths = h.filesNamedIn(f.Tasks)
		f.Priority = max(finding.ByTasks(tended), min(finding.ByTasks(len(f.Tasks)), finding.Medium))
		f.Evidence.Times = len(f.Tasks)
		f.Title = fmt.Sprintf("%d open %s tasks", len(f.Tasks), field)
		f.When = "working on one of this project's open " + field + " tasks"
		f.Action = whereToStart(f, inFile)
		f.Why = fmt.Sprintf("Detected %s related to %s", markdown.Count(len(f.Tasks), "task"), domain.Name)
		found = append(found, f)
	}
	slices.SortStableFunc(found, func(a, b finding.Finding) int { return len(b.Tasks) - len(a.Tasks) })
	return found
}

// whereToStart says what is known of a domain's tasks: where they stand, and what they concern.
func whereToStart(f finding.Finding, inFile map[string]int) string {
	most := slices.MaxFunc(slices.Sorted(maps.Keys(inFile)), func(a, b string) int { return inFile[a] - inFile[b] })
	action := fmt.Sprintf("Start with %s, which holds %d of them; %s lists all.", markdown.Code(most), inFile[most], markdown.Code("brainsyncd tasks --domain "+f.Domain))
	if len(f.Paths) > 0 {
		action += " They name " + list(markdown.Codes(head(f.Paths, 3))) + "."
	} else if len(f.Steps) == 0 {
		action += " They name no file or command of the project, so a skill would only repeat them."
	}
	return action
}

// filesNamedIn returns the project's files that tasks name, by path or by a
// name that only one file has.
func (h *History) filesNamedIn(open []finding.Task) []string {
	named := map[string][]string{}
	for _, task := range open {
		for _, word := range strings.FieldsFunc(task.Text, func(r rune) bool { return strings.ContainsRune(" `'\"()[],:;*", r) }) {
			if word = strings.TrimRight(strings.TrimPrefix(word, "./"), "."); path.Ext(word) != "" {
				named[word] = nil
			}
		}
	}
	var files []string
	for _, file := range h.Files {
		if _, ok := named[file]; ok {
			files = append(files, file)
		} else if matches, ok := named[path.Base(file)]; ok {
			named[path.Base(file)] = append(matches, file)
		}
	}
	for _, matches := range named {
		if len(matches) == 1 {
			files = append(files, matches[0])
		}
	}
	slices.Sort(files)
	return head(files, maxDomainPaths)
}
