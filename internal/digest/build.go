package digest

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
)

// Input is all that a digest is derived from.
type Input struct {
	Name  string
	Root  string // where manifests and decision records are read
	Trace event.Trace
	Now   time.Time

	// AsOf says that Now was chosen and may lie in the past. If work has been
	// done since, what the work tree holds today is left out.
	AsOf bool

	Git     *Git // nil outside a repository
	Tasks   []tasks.Document
	Records []Record

	// BugLabels gives, by a note's id, the number under which a commit may name the bug.
	BugLabels map[string]string

	// Ours says which files brainsyncd writes. They never count as work. It may be nil.
	Ours func(path string) bool

	// Keep, if set, may answer in place of derive with what that gave before.
	// Derive reads no file, and uses Now only for its zone and to leave out later
	// events. Keep is not asked if AsOf.
	Keep func(derive func() (Digest, error)) (Digest, error)
}

// Kinds lists the events that a digest is derived from.
var Kinds = []event.Kind{event.Prompt, event.Command, event.Edit, event.Plan, event.Commit, event.Note}

// Git is where a repository stands. Hashes are ids of Commit events.
type Git struct {
	Default    string // the default branch's name
	DefaultTip string
	Head       string
	Release    *Release

	Status        git.Status // of single files, with paths relative to the project's root
	Ahead, Behind int        // Head against DefaultTip
	Operation     string
	Worktree      string // its folder's name, if this is not the main checkout
}

func (in Input) ours(path string) bool { return in.Ours != nil && in.Ours(path) }

// How much history is read and kept. The second read is for a person's last
// change that lies behind a long stretch of bots' commits.
const (
	firstRead  = 600
	secondRead = 6000
	maxShipped = 60
	enough     = 20 // changes by a person: what a changelog holds
)

// builder holds a digest and what its parts are derived from.
type builder struct {
	Digest
	in       Input
	past     bool // work has been done since in.Now
	history  history
	landed   []landing      // oldest first
	unmerged []*event.Event // the work on the branch that is checked out, oldest first
	sessions []*session
	notes    map[notes.Kind][]notes.Note // newest first
}

// Build derives a project's digest. It reads a bounded part of the trace, from
// its newest end, and all notes.
func Build(in Input) (Digest, error) {
	b := builder{Digest: Digest{Name: in.Name}, in: in}
	var err error
	if in.Keep == nil || in.AsOf {
		_, err = b.derive()
	} else {
		b.Digest, err = in.Keep(b.derive)
	}
	if err != nil {
		return Digest{}, err
	}
	if root, err := os.OpenRoot(in.Root); err == nil {
		defer root.Close()
		b.Commands = Commands(root)
		if text := (folder{root}).text("package.json"); text != "" && !json.Valid([]byte(text)) {
			b.Faults = append(b.Faults, "package.json is not valid JSON, so its scripts are left out")
		}
		b.addRecords(folder{root})
	}
	return b.Digest, nil
}

// derive fills in all that needs no file.
func (b *builder) derive() (Digest, error) {
	if err := b.read(); err != nil {
		return Digest{}, err
	}
	b.Shipped = b.shipped()
	b.Active = b.active()
	b.next()
	b.knowledge()
	for _, s := range b.sessions {
		if s.Request != "" || len(s.Files) > 0 {
			s.Commits = b.commitsOf(s)
			b.Sessions = append(b.Sessions, s.Session)
		}
	}
	return b.Digest, nil
}

func (b *builder) read() error {
	in := b.in
	if in.AsOf {
		later, err := event.Collect(in.Trace, event.Query{Kinds: []event.Kind{event.Commit, event.Edit}, Since: in.Now.Add(time.Nanosecond)}, 1)
		if err != nil {
			return err
		}
		b.past = len(later) > 0
	}
	current, err := notes.Current(in.Trace, in.Now)
	if err != nil {
		return err
	}
	b.notes = map[notes.Kind][]notes.Note{}
	for _, n := range slices.Backward(current) {
		n.Text, n.Why, n.How = undashed(notes.Untagged(n.Text)), undashed(notes.Untagged(n.Why)), undashed(n.How) // an emoji in a note may be its point
		b.notes[n.Kind] = append(b.notes[n.Kind], n)
		b.LastActivity = latest(b.LastActivity, n.Changed())
	}
	if b.sessions, err = readSessions(in); err != nil {
		return err
	}
	if len(b.sessions) > 0 {
		b.LastActivity = latest(b.LastActivity, b.sessions[0].End)
	}
	if in.Git == nil {
		return nil
	}
	return b.readGit()
}

func (b *builder) readGit() error {
	g := b.in.Git
	var s shipper
	for _, limit := range []int{firstRead, secondRead} {
		var err error
		if b.history, err = readHistory(b.in.Trace, b.in.Now, limit); err != nil {
			return err
		}
		tip := g.DefaultTip
		if b.past {
			tip = b.history.at(tip, b.in.Now)
		}
		s = shipper{history: b.history, trunk: g.Default, ours: b.in.ours, seen: map[string]bool{}}
		b.landed = foldRuns(cancelReverts(s.landings(tip)))
		if !b.history.partial || countFunc(b.landed, func(l landing) bool { return !l.Routine }) >= enough {
			break
		}
	}
	if r := g.Release; r != nil && !r.Time.After(b.in.Now) {
		b.Release = &Release{r.Name, r.Time.In(b.in.Now.Location())}
	}
	if !b.past {
		b.readTree(&s)
	}
	for _, l := range b.landed {
		if !l.Routine {
			b.LastActivity = latest(b.LastActivity, l.Time)
		}
	}
	for _, c := range b.unmerged {
		b.LastActivity = latest(b.LastActivity, c.Time)
	}
	return nil
}

func (b *builder) readTree(s *shipper) {
	g := b.in.Git
	b.Tree = &Tree{
		Branch: g.Status.Branch, Head: g.Status.Head, Default: g.Default, Ahead: g.Ahead, Behind: g.Behind,
		Unpushed: g.Status.Ahead, Operation: g.Operation, Worktree: g.Worktree,
		Uncommitted: slices.DeleteFunc(slices.Clone(g.Status.Changes), func(c git.Change) bool { return b.in.ours(c.Path) || redact.String(c.Path) != c.Path }),
	}
	// Committing a status file must not make it untrue.
	own := func(c *event.Event) bool { return onlyTouches(c, b.in.ours) }
	line := b.history.firstParents(g.Head, nil)
	b.Tree.Unpushed -= countFunc(line[:min(len(line), b.Tree.Unpushed)], own)
	if g.Ahead == 0 {
		return
	}
	side, _ := b.history.claim([]string{g.Head}, s.seen)
	side = side[max(0, len(side)-g.Ahead):]
	b.Tree.Ahead -= countFunc(side, own)
	b.unmerged = slices.DeleteFunc(s.work(side), byBot)
	// The trace drops the commits that a squash or a rebase has replaced.
	b.Tree.Merged = g.Operation == "" && g.Behind > 0 && len(b.landed) > 0 && b.history.commits[g.Head] == nil && lacks(b.in.Trace, g.Head)
}

func (b *builder) shipped() []Change {
	all := changes(b.landed)
	for _, n := range b.notes[notes.Shipped] {
		// A person's own words for a change replace those of its commit.
		i := slices.IndexFunc(all, func(c Change) bool {
			return !c.Noted && c.Time.Sub(n.Time).Abs() < 24*time.Hour &&
				(strings.EqualFold(c.Title, n.Text) || topicOf(c.Title).coveredBy(topicOf(n.Text)))
		})
		if i < 0 {
			i, all = len(all), append(all, Change{ID: n.ID, Time: n.Time})
		}
		all[i].Title, all[i].Noted, all[i].Minor, all[i].Routine = n.Text, true, false, false
	}
	slices.SortStableFunc(all, func(a, b Change) int { return b.Time.Compare(a.Time) })
	people, routine := 0, 0
	return slices.DeleteFunc(all, func(c Change) bool {
		if c.Routine {
			routine++
			return routine > enough || people >= maxShipped
		}
		people++
		return people > maxShipped
	})
}

// commitsOf lists the commits made while a session went on that hold files it edited.
func (b *builder) commitsOf(s *session) []string {
	var made []*event.Event
	for _, c := range b.history.commits {
		if len(c.Items) < 2 && !c.Time.Before(s.Start.Truncate(time.Second)) && !c.Time.After(s.End.Add(time.Minute)) && !c.Time.After(b.in.Now) &&
			slices.ContainsFunc(c.Paths, func(file string) bool { return slices.Contains(s.Files, file) }) {
			made = append(made, c)
		}
	}
	slices.SortFunc(made, func(a, b *event.Event) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	var subjects []string
	for _, c := range made {
		subjects = append(subjects, c.Summary)
	}
	return subjects
}

// changedLater reports whether a file, as it is today, holds work from after a past Now.
func (b *builder) changedLater(file string) bool {
	if !b.past {
		return false
	}
	for _, c := range b.history.commits {
		if c.Time.After(b.in.Now) && (slices.Contains(c.Paths, file) || c.Count > len(c.Paths)) {
			return true
		}
	}
	return b.in.Git == nil || slices.ContainsFunc(b.in.Git.Status.Changes, func(c git.Change) bool { return c.Path == file })
}

func countFunc[T any](list []T, match func(T) bool) (n int) {
	for _, item := range list {
		if match(item) {
			n++
		}
	}
	return n
}
