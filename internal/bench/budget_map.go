package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var sourceExtensions = []string{".go", ".py", ".ts", ".tsx", ".js", ".jsx", ".rs", ".java", ".rb", ".php"}

// codeMap maps 10,000 real source files from nothing, and again after one has changed.
func codeMap(b *bench) {
	const files = 10_000
	h := b.newHome("map")
	h.root = filepath.Join(h.paths.Home, "code")
	size, last := copySource(b.source, h.root, files)
	spend(git(h.root, "init", "-q", "-b", "main"))
	spend(git(h.root, "add", "-A"))
	spend(git(h.root, "-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "-qm", "Start"))
	age(h.root)

	cold := compare(3, func() cost {
		h.addAfresh()
		return h.task("map")()
	})[0]
	b.atLeast(fmt.Sprintf("cold, 10k files, %s", megabytes(size)), figure{megabytes(size).value / cold.wall.Seconds(), "MB/s"}, 20)
	b.note("cold: CPU", millis(cold.cpu))
	b.note("cold: peak RSS", megabytes(cold.peak))

	changed := func() cost {
		writeFile(last, "\n"+readFile(last))
		return h.task("map")()
	}
	ctags := b.peer("ctags", "apt install universal-ctags")
	if ctags == "" {
		b.note("after one changed file", millis(compare(5, changed)[0].wall))
		return
	}
	h.downAndUp(func(state string) {
		costs := compare(7, changed, h.taskOf(ctags, "-R", "-f", filepath.Join(h.paths.Home, "tags")))
		b.ratio("after one changed file, "+state, millis(costs[0].wall), "ctags", millis(costs[1].wall), 0.1)
	})
}

// monorepo has the daemon map 50,000 files, and then leaves it alone for longer than its minute's tick.
func monorepo(b *bench) {
	h := b.newHome("monorepo")
	size, _ := copySource(b.source, h.root, 50_000)
	h.do("add")
	daemon := h.startDaemon()
	defer daemon.stop()
	h.task("map", "--json")()
	b.note(fmt.Sprintf("50k files, %s: the daemon's peak RSS", megabytes(size)), megabytes(daemon.memory("VmHWM")))
	time.Sleep(65 * time.Second)
	daemon.settle()
	b.atMost("50k files: RssAnon a minute later", megabytes(daemon.memory("RssAnon")), 17)
}

// copySource copies source files, over and over until there are enough. It
// leaves out what a map would pass over, which would flatter the rate.
func copySource(from, to string, files int) (size int64, last string) {
	var paths []string
	check(fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains([]string{".git", "vendor", "testdata", "node_modules"}, entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case entry.Type().IsRegular() && slices.Contains(sourceExtensions, filepath.Ext(path)):
			content := readFile(filepath.Join(from, path))
			if len(content) < 256<<10 && !strings.Contains(content, "DO NOT EDIT") {
				paths = append(paths, path)
			}
		}
		return nil
	}))
	expect(len(paths) > 0, "%s holds no source code", from)
	for n := range files {
		path, lap := paths[n%len(paths)], n/len(paths)
		content := readFile(filepath.Join(from, path)) + strings.Repeat("\n", lap) // so that no two are alike
		last = filepath.Join(to, fmt.Sprint("copy", lap), path)
		writeFile(last, content)
		size += int64(len(content))
	}
	return size, last
}
