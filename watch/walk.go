package watch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// place is where a root's path leads.
type place struct {
	dir     string // symlinks resolved, since fsnotify knows a folder by one name only
	info    fs.FileInfo
	missing bool // or unreadable; dir is then the nearest ancestor that is neither
}

func locate(path string) place {
	for at := filepath.Clean(path); ; at = filepath.Dir(at) {
		dir, _ := filepath.EvalSymlinks(at) // "" fails to open
		if f, err := openDir(dir); err == nil {
			info, err := f.Stat()
			f.Close()
			if err == nil {
				return place{dir, info, at != filepath.Clean(path)}
			}
		}
		if at == filepath.Dir(at) {
			return place{dir: at, missing: true}
		}
	}
}

func (p place) same(other place) bool {
	return p.dir == other.dir && p.missing == other.missing && (p.info == nil || os.SameFile(p.info, other.info))
}

// abs is the resolved path of something in the tree.
func (p place) abs(rel string) string {
	if rel == "" {
		return p.dir
	}
	if p.dir == "/" {
		return "/" + rel
	}
	return p.dir + "/" + rel
}

func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

// openDir refuses anything but a folder: opening a FIFO would block.
func openDir(path string) (*os.File, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}

// unreachable reports whether err is the folder's own affair, not the backend's.
func unreachable(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) ||
		errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP) || errors.Is(err, syscall.ENAMETOOLONG)
}

// attach watches the root from scratch, by fsnotify if it can.
func (t *tree) attach() {
	if t.backend != nil {
		t.backend.close()
	}
	t.place = locate(t.Path)
	err := t.watcher.noNotify
	if err == nil {
		err = checkMount(t.place.dir)
	}
	if err == nil {
		t.backend = t.watcher.notifier.newBackend(t)
		t.whyPolling.Store(nil)
		if err = t.walkAll(); err == nil {
			return
		}
		t.backend.close()
	}
	t.startPolling(err)
}

func (t *tree) startPolling(why error) {
	t.backend = newPoller(t)
	t.whyPolling.Store(new(why.Error()))
	_ = t.walkAll() // a poller never fails: it tries again
}

// mend brings the watched folders in line with what the burst has told.
func (t *tree) mend(newDirs []string, r repair) {
	now := locate(t.Path)
	if !now.same(t.place) {
		r = restart // also when an ancestor moved, of which no event tells
	}
	if r >= rewalk && (!now.missing || !t.place.missing) {
		t.burst.needRescan()
	}
	var err error
	if len(newDirs) > 0 && r != restart {
		slices.Sort(newDirs)
		err = t.walk(slices.Compact(newDirs), true, map[string]bool{})
	}
	if r == restart {
		t.attach()
	} else if r != 0 && err == nil {
		err = t.walkAll()
	}
	if err != nil {
		t.backend.close()
		t.startPolling(err)
		t.burst.needRescan()
	}
}

func (t *tree) walkAll() error {
	if t.place.missing {
		err := t.backend.await(t.place.dir)
		if !locate(t.Path).same(t.place) {
			t.burst.request(restart) // it came before we were looking
		}
		return err
	}
	if t.beforeWalk != nil {
		t.beforeWalk()
	}
	seen := map[string]bool{}
	err := t.walk([]string{""}, false, seen)
	t.backend.retain(func(dir string) bool { return seen[dir] })
	return err
}

// errBoundary is a backend's answer on entering a folder that holds the boundary name.
var errBoundary = errors.New("the folder is another repository")

// walk enters folders and all below them, a level at a time so that Prune,
// which may start a process, runs once for each.
func (t *tree) walk(level []string, isNew bool, seen map[string]bool) error {
	for len(level) > 0 && t.ctx.Err() == nil {
		if t.Prune != nil && level[0] != "" {
			level = t.Prune(level)
		}
		var next []string
		for _, dir := range level {
			if seen[dir] {
				continue
			}
			subdirs, err := t.backend.enter(dir, isNew)
			if errors.Is(err, errBoundary) || unreachable(err) {
				continue
			} else if err != nil {
				return err
			}
			seen[dir] = true
			for _, name := range subdirs {
				next = append(next, join(dir, name))
			}
		}
		level = next
	}
	return nil
}

// list reads a folder, unsorted.
func (t *tree) list(dir string) ([]fs.DirEntry, error) {
	f, err := openDir(t.place.abs(dir))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	entries, err := f.ReadDir(-1)
	if dir != "" && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == t.boundary }) {
		return nil, errBoundary
	}
	return entries, err
}
