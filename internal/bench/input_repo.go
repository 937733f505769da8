package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// repoSize is the size of a generated repository. Each folder has ten files.
type repoSize struct{ folders, commits int }

var (
	smallRepo = repoSize{folders: 30, commits: 200}
	largeRepo = repoSize{folders: 10_000, commits: 20_000}
)

func git(dir string, args ...string) *exec.Cmd {
	return exec.Command("git", append([]string{"-C", dir}, args...)...)
}

// makeRepo makes a Go project with a commit every two hours, up to yesterday.
func makeRepo(dir string, size repoSize) {
	var stream bytes.Buffer
	yesterday := time.Now().AddDate(0, 0, -1)
	commit := func(n int, subject string) {
		when := yesterday.Add(time.Duration(n-size.commits) * 2 * time.Hour).Unix()
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter dev <dev@example.com> %d +0000\ndata %d\n%s\n", when, len(subject), subject)
	}
	file := func(path, content string) {
		fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", path, len(content), content)
	}
	source := func(n, version int) {
		folder := n / 10
		file(fmt.Sprintf("area%d/part%d/file%d.go", folder/100, folder%100, n%10),
			fmt.Sprintf("package part%d\n\n// Step%d is one step.\nfunc Step%[2]d() int { return %d }\n", folder%100, n%10, version))
	}
	commit(0, "Start "+dir) // which keeps the repositories from counting as clones of one
	file("go.mod", "module example.com/app\n\ngo 1.26\n")
	file("README.md", "# App\n\nAn app that takes orders.\n")
	file("TODO.md", "- [ ] Write tests for the order form\n- [ ] Document the order API\n")
	file("CONTEXT.md", "# App\n\nLast session: "+yesterday.Format(time.DateOnly)+"\n")
	for n := range size.folders * 10 {
		source(n, 0)
	}
	for n := 1; n < size.commits; n++ {
		commit(n, fmt.Sprintf("%s the %s of step %d", []string{"Add", "Fix", "Speed up"}[n%3], topics[n%len(topics)], n))
		source(n*7919%(size.folders*10), n)
	}
	check(os.MkdirAll(dir, 0o755))
	spend(git(dir, "init", "-q", "-b", "main"))
	load := git(dir, "fast-import", "--quiet")
	load.Stdin = &stream
	spend(load)
	spend(git(dir, "reset", "-q", "--hard"))
}

var topics = []string{"order form", "session store", "retry limit", "invoice export", "login page", "search index", "checkpoint"}

// age lets git trust its index, which it does not for files written in the same second.
func age(dir string) {
	time.Sleep(1100 * time.Millisecond)
	spend(git(dir, "update-index", "-q", "--refresh", "--force-write-index"))
}

// inLargeRepo makes a user whose registered project has 100,000 files.
func (b *bench) inLargeRepo(name string) *home {
	if b.largeRepo == "" {
		dir := filepath.Join(b.dir, "large")
		makeRepo(dir, largeRepo)
		age(dir)
		b.largeRepo = dir
	}
	spend(git(b.largeRepo, "clean", "-qfdx"))
	h := b.newHome(name)
	h.root = b.largeRepo
	h.useVault()
	h.do("add")
	return h
}
