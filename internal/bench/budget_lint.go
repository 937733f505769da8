package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// lintVault compares a lint of the whole vault with ripgrep merely listing its links.
func lintVault(b *bench) {
	ripgrep := b.peer("rg", "apt install ripgrep")
	if ripgrep == "" {
		return
	}
	for _, notes := range []int{10_000, 100_000} {
		h := b.newHome(fmt.Sprint("lint", notes))
		h.useVault()
		vault := filepath.Join(h.paths.Home, "vault")
		for n := range notes {
			writeFile(filepath.Join(vault, fmt.Sprintf("topic%d/Note %d.md", n/100, n)), note(n, notes))
		}
		expect(strings.Contains(h.do("vault", "lint", "--json"), "Missing 9900"), "lint did not find the broken links")
		costs := compare(5, h.task("vault", "lint"), h.taskOf(ripgrep, "-o", `\[\[[^\]]+\]\]`, vault))
		b.ratio(fmt.Sprintf("%dk notes", notes/1000), millis(costs[0].wall), "ripgrep", millis(costs[1].wall), 10)
		if b.keep == "" {
			check(os.RemoveAll(h.paths.Home))
		}
	}
}

// note has 1.5 kB and three links. One in a hundred has a broken one too.
func note(n, notes int) string {
	text := fmt.Sprintf("---\ntype: note\ntags: [topic]\ncreated: 2026-01-05\n---\n# Top\n\n%s\n[[Note %d]] [[Note %d#Top|label]] [[Note %d]]\n",
		strings.Repeat("Some plain prose in a paragraph.\n", 42), (n+1)%notes, n*7%notes, n*13%notes)
	if n%100 == 0 {
		text += fmt.Sprintf("[[Missing %d]]\n", n)
	}
	return text
}
