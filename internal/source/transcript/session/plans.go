package session

import (
	"slices"

	"github.com/valyala/fastjson"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

// maxTasks is how many open steps of a plan are kept.
const maxTasks = 30

// Task is an open step of a plan.
type Task struct {
	ID      string `json:"id,omitempty"`
	Text    string `json:"text"`
	Current bool   `json:"current,omitzero"`
}

func isOpen(status string) bool {
	return status != "completed" && status != "cancelled" && status != "deleted"
}

// Step is a step of a plan as its agent wrote it.
type Step struct{ Text, Status string }

// Steps reads a list of objects that have a status, and their text under key.
func Steps(list []*fastjson.Value, key string) []Step {
	steps := make([]Step, len(list))
	for i, step := range list {
		steps[i] = Step{String(step, key), String(step, "status")}
	}
	return steps
}

// Plan emits a whole plan.
func (s *Session) Plan(id string, steps []Step) {
	if !s.Inside() {
		return
	}
	var tasks []Task
	for _, step := range steps {
		if isOpen(step.Status) && len(tasks) < maxTasks {
			tasks = append(tasks, Task{Text: redact.Clip(step.Text, maxName), Current: step.Status == "in_progress"})
		}
	}
	s.emitPlan(id, tasks)
}

// NewTask starts adding a step to a plan that is kept step by step.
func (s *Session) NewTask(id, text string) {
	if c := s.newCall(s.here(), event.Plan, id); c != nil {
		c.Quiet, c.Event.Summary = true, redact.Clip(text, maxName)
		s.await(c)
	}
}

// AddTask ends a NewTask, once the step has been given its id.
func (s *Session) AddTask(c *Call, task string) {
	s.drop(c)
	s.Tasks = slices.DeleteFunc(s.Tasks, func(t Task) bool { return t.ID == task })
	s.Tasks = append(s.Tasks[max(len(s.Tasks)+1-maxTasks, 0):], Task{ID: task, Text: c.Event.Summary})
	s.emitPlan(c.Event.ID, s.Tasks)
}

// UpdateTask changes a step's status or text, whichever is not "".
func (s *Session) UpdateTask(id, task, status, text string) {
	at := slices.IndexFunc(s.Tasks, func(t Task) bool { return t.ID == task })
	if at < 0 || status == "" && text == "" {
		return
	}
	if text != "" && s.Inside() {
		s.Tasks[at].Text = redact.Clip(text, maxName)
	}
	if status != "" {
		s.Tasks[at].Current = status == "in_progress"
	}
	if !isOpen(status) {
		s.Tasks = slices.Delete(s.Tasks, at, at+1)
	}
	s.emitPlan(id, s.Tasks)
}

func (s *Session) emitPlan(id string, tasks []Task) {
	c := s.newCall(s.here(), event.Plan, id)
	if c == nil {
		return
	}
	for _, current := range [...]bool{true, false} {
		for _, task := range tasks {
			if task.Current == current && task.Text != "" {
				c.Event.Items = append(c.Event.Items, task.Text)
			}
		}
	}
	if len(c.Event.Items) > 0 {
		c.Event.Summary = c.Event.Items[0]
	}
	s.emit(c.Site, c.Event)
}
