package writer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// content is a file's bytes, or its absence.
type content struct {
	data   string
	exists bool
}

// hash identifies the exact bytes.
func (c content) hash() string {
	if !c.exists {
		return nothing
	}
	return sum(c.data)
}

// print identifies the text, as fingerprint does.
func (c content) print() string {
	if !c.exists {
		return nothing
	}
	return sum(terminated(plain(c.data)))
}

// draft is what a run means to do to one file.
type draft struct {
	run       *run
	target    Target
	edits     []Edit
	positions []int // of the edits in the call
	results   []Result

	site          site
	before, after content
	mode          fs.FileMode
	ledger        *ledger
	written       map[string]string // ledger key to the fingerprint written, for undo
	parts         []partChange
	group         string
	shared        bool // others write the file too
	hide          bool // list it in git's exclude file before it appears
	folders       int  // how many above it are made with it, or go with it

	view, viewOf string // plain(after.data), kept between parts
}

func (r *run) newDraft(target Target) *draft {
	return &draft{run: r, target: target, ledger: r.ledger.branch()}
}

func (d *draft) dirty() bool   { return d.before != d.after }
func (d *draft) creates() bool { return !d.before.exists && d.after.exists }
func (d *draft) removes() bool { return d.before.exists && !d.after.exists }

func (d *draft) outcome() Outcome {
	switch {
	case d.creates():
		return Created
	case d.removes():
		return Removed
	}
	return Updated
}

func (d *draft) text() string {
	if d.viewOf != d.after.data {
		d.view, d.viewOf = plain(d.after.data), d.after.data
	}
	return d.view
}

// load finds and reads the file.
func (d *draft) load() (err error) {
	if d.site, err = d.run.locate(d.target); err != nil {
		return err
	}
	d.before, d.mode, err = d.site.read()
	d.after = d.before
	return err
}

// prepare plans the edits. If they change the file, it then waits for its turn
// and plans again on whatever was written meanwhile.
func (d *draft) prepare() {
	if d.plan(); !d.dirty() || d.run.DryRun {
		return
	}
	if err := d.awaitTurn(); err != nil {
		d.abandon(err)
	} else if now, _, err := d.site.read(); err != nil || now != d.before {
		d.plan()
	}
}

func (d *draft) plan() {
	d.ledger, d.written, d.parts = d.run.ledger.branch(), map[string]string{}, nil
	d.results = make([]Result, len(d.edits))
	err := d.load()
	if err == nil && d.target.Place == Settings && d.run.By != User {
		err = errors.New("an agent's settings change only through brainsyncd setup")
	}
	for i, edit := range d.edits {
		result, failure := Result{}, err
		if failure == nil {
			result, failure = edit.Change.plan(d, edit.Target)
		}
		if failure != nil {
			result = resultOf(failure)
		}
		result.Target = edit.Target
		if part, isPart := edit.Change.(Part); isPart {
			result.Key = part.Key
		}
		d.results[i] = result
	}
	if d.dirty() {
		if err := d.check(); err != nil {
			d.abandon(err)
		}
	}
}

// check applies the rules that concern the file as a whole.
func (d *draft) check() error {
	switch {
	case len(d.after.data) > markdown.MaxFileSize:
		return markdown.ErrTooLarge
	case d.before.exists && d.mode&0o200 == 0:
		return errors.New("the file is read-only")
	case d.removes() && d.site.link:
		return errors.New("the file is a symlink; delete it yourself")
	}
	return cmp.Or(d.checkWritable(), d.site.checkAliases(), d.checkVaultMemory())
}

// checkWritable keeps a read-only vault from filling the journal with attempts.
func (d *draft) checkWritable() error {
	path := d.site.abs()
	if !d.appends() {
		for range 1 + d.site.missingFolders() {
			path = filepath.Dir(path)
		}
	}
	if err := unix.Access(path, unix.W_OK); err != nil {
		return fmt.Errorf("cannot write to %s: %w", path, err)
	}
	return nil
}

// held is an error that holds an edit instead of failing it.
type held Reason

func (h held) Error() string { return Reason(h).Explain() }

func resultOf(err error) Result {
	if reason, ok := errors.AsType[held](err); ok {
		return Result{Outcome: Held, Reason: Reason(reason)}
	}
	return Result{Outcome: Failed, Error: err.Error()}
}

// abandon gives up the changes to the file, and says why in their results.
func (d *draft) abandon(why error) {
	d.after, d.ledger = d.before, d.run.ledger.branch()
	for i, result := range d.results {
		if result.Changed() {
			d.results[i] = resultOf(why)
			d.results[i].Target, d.results[i].Key = result.Target, result.Key
		}
	}
}

// create notes that the file is new.
func (d *draft) create(rec *record, mode fs.FileMode) {
	if d.mode = mode; mode == 0 {
		d.mode = 0o644
	}
	d.folders = d.site.missingFolders()
	rec.Folders = max(rec.Folders, d.folders)
	rec.Unversioned = d.target.Place == Project && !d.run.Track && d.run.repoOf(d.site) == nil
	d.hide = !d.run.Track
}

// remove deletes the file and forgets it.
func (d *draft) remove() {
	key := d.run.fileKey(d.target)
	d.after, d.folders = content{}, d.ledger.record(key).Folders
	d.ledger.delete(key)
}
