package writer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// tempPattern matches the name under which any file is staged.
const tempPattern = ".brainsyncd-*.tmp"

// grace lets a program that was just opening the old file get on with it.
const grace = 10 * time.Millisecond

// readFlags keep a named pipe from blocking the open.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

func (s site) temp() string {
	dir, name := filepath.Split(s.path)
	return dir + strings.Replace(tempPattern, "*", sum(name)[:8], 1)
}

func (r *run) read(t Target) (content, error) {
	found, err := r.locate(t)
	if err != nil {
		return content{}, err
	}
	now, _, err := found.read()
	return now, err
}

func (s site) read() (content, fs.FileMode, error) {
	info, err := os.Lstat(s.abs())
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && markdown.HasStub(s.abs()), err == nil && isDataless(info):
		return content{}, 0, held(Evicted)
	case missing:
		return content{}, 0, nil
	case err != nil:
		return content{}, 0, err
	}
	file, err := os.OpenFile(s.abs(), readFlags|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return content{}, 0, err
	}
	defer file.Close()
	data, err := markdown.ReadAll(file)
	if errors.Is(err, markdown.ErrEvicted) {
		return content{}, 0, held(Evicted)
	}
	return content{string(data), true}, info.Mode().Perm(), err
}

func (s site) missingFolders() (n int) {
	for dir := filepath.Dir(s.abs()); ; dir, n = filepath.Dir(dir), n+1 {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			return n
		}
	}
}

// removeFolders removes up to n folders above the file, if they are empty.
func (s site) removeFolders(n int) {
	for dir := filepath.Dir(s.abs()); n > 0; dir, n = filepath.Dir(dir), n-1 {
		if err := syscall.Rmdir(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return
		}
	}
}

func (d *draft) appends() bool {
	return d.shared && d.before.exists && d.after.exists && strings.HasPrefix(d.after.data, d.before.data)
}

// awaitTurn takes the file's lock, if it has one, until the end of the run.
// Before a shared file is replaced, it also waits for that to rest.
func (d *draft) awaitTurn() error {
	if lock, err := os.OpenFile(d.target.Abs()+".lock", readFlags, 0); err == nil {
		d.run.unlock = append(d.run.unlock, func() { _ = lock.Close() })
		// Any other error means a file system without locks, where nobody holds one.
		if !d.run.await(func() bool {
			return !errors.Is(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
		}) {
			return held(Busy)
		}
	}
	if !d.shared || !d.before.exists || d.appends() {
		return nil
	}
	var modified, since time.Time
	rested := d.run.await(func() bool {
		file, err := os.OpenFile(d.site.abs(), readFlags, 0)
		if err != nil {
			return true // for the next read to report
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil || isOpenForWriting(file) {
			return false
		}
		if !info.ModTime().Equal(modified) {
			modified, since = info.ModTime(), time.Now()
		}
		// A synced file's time may lie in the future.
		return max(time.Since(modified), time.Since(since)) >= d.run.Rest
	})
	if !rested {
		return held(Busy)
	}
	return nil
}

// write takes the file from before to after, unless someone got in between.
func (d *draft) write() error {
	if d.target.MakeRoot {
		if err := os.MkdirAll(d.site.root, 0o755); err != nil {
			return err
		}
	}
	root, err := os.OpenRoot(d.site.root)
	if err != nil {
		return err
	}
	defer root.Close()
	defer func() { _ = root.Remove(d.site.temp()) }()
	switch {
	case d.appends():
		return d.appendInPlace(root)
	case d.creates():
		err = d.link(root)
	default:
		err = d.replace(root)
	}
	// The rename must be on disk before the ledger says that it is.
	if dir, openErr := root.Open(filepath.Dir(d.site.path)); openErr == nil {
		_ = dir.Sync() // not every file system can
		_ = dir.Close()
	}
	return err
}

// stage writes data to the temporary file, with the mode and owner of the old one, if any.
func (d *draft) stage(root *os.Root, data string, old fs.FileInfo) error {
	_ = root.Remove(d.site.temp())
	file, err := root.OpenFile(d.site.temp(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, d.mode)
	if err != nil {
		return err
	}
	if old != nil {
		// Where these fail, the file system has no owners or modes, or the owner is not ours to give.
		owner := old.Sys().(*syscall.Stat_t)
		_ = file.Chown(int(owner.Uid), int(owner.Gid))
		_ = file.Chmod(old.Mode())
	}
	_, err = file.WriteString(data)
	err = errors.Join(err, file.Sync(), file.Close())
	d.run.reached()
	return err
}

// link creates the file complete, and only if there still is none.
func (d *draft) link(root *os.Root) error {
	if err := root.MkdirAll(filepath.Dir(d.site.path), 0o755); err != nil {
		return err
	}
	if err := d.stage(root, d.after.data, nil); err != nil {
		return err
	}
	if root.Link(d.site.temp(), d.site.path) == nil {
		d.run.reached()
		return nil
	}
	if _, err := root.Lstat(d.site.path); err == nil {
		return held(Busy)
	}
	return root.Rename(d.site.temp(), d.site.path) // a file system without hard links
}

// lateLines returns what was appended to the file since it was planned, and
// whether that is all that happened.
func (d *draft) lateLines(file *os.File) (now, late string, ok bool) {
	data, err := markdown.ReadAll(file)
	if err != nil {
		return d.before.data, "", false
	}
	now = string(data)
	late, ok = strings.CutPrefix(now, d.before.data)
	canCarry := d.shared && d.after.exists && terminated(d.before.data) == d.before.data
	return now, late, ok && (late == "" || canCarry)
}

func (d *draft) appendInPlace(root *os.Root) error {
	file, err := root.OpenFile(d.site.path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	now, late, ok := d.lateLines(file)
	if !ok || terminated(late) != late {
		return held(Busy)
	}
	n, err := file.WriteString(d.after.data[len(d.before.data):])
	if info, statErr := file.Stat(); err != nil && statErr == nil && info.Size() == int64(len(now)+n) {
		_ = file.Truncate(int64(len(now))) // a full disk must not leave half a line
	}
	return errors.Join(err, file.Sync())
}

// replace renames the new content over the file, or removes it. It keeps the
// old file open, to rescue what others write there at the last moment.
func (d *draft) replace(root *os.Root) error {
	old, err := root.OpenFile(d.site.path, readFlags, 0)
	if err != nil {
		return err
	}
	defer old.Close()
	info, err := old.Stat()
	if err == nil && d.after.exists {
		err = d.stage(root, d.after.data, info)
	}
	if err != nil {
		return err
	}
	closed := func() bool { return !isOpenForWriting(old) }
	if !d.run.await(closed) {
		return held(Busy)
	}
	_, _, ok := d.lateLines(old)
	if current, err := root.Lstat(d.site.path); !ok || err != nil || !os.SameFile(info, current) {
		return held(Busy)
	}
	if d.after.exists {
		err = root.Rename(d.site.temp(), d.site.path)
	} else {
		err = root.Remove(d.site.path)
	}
	if err != nil {
		return err
	}
	d.run.reached()
	if d.shared {
		time.Sleep(grace)
	}
	d.run.await(closed)
	return d.rescue(root, old, info)
}

func (d *draft) rescue(root *os.Root, old *os.File, info fs.FileInfo) error {
	now, late, ok := d.lateLines(old)
	switch {
	case now == d.before.data:
		return nil
	case ok:
		file, err := root.OpenFile(d.site.path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		_, err = file.WriteString(late)
		return errors.Join(err, file.Sync(), file.Close())
	}
	// An editor saved the whole file, and that wins over our change.
	if err := d.stage(root, now, info); err != nil {
		return err
	}
	if err := root.Rename(d.site.temp(), d.site.path); err != nil {
		return err
	}
	return held(Busy)
}
