package writer_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

func replaceWith(text string) writer.Rewrite {
	return writer.Rewrite{Func: func(string, bool) (string, error) { return text, nil }}
}

func TestRefusedTargets(t *testing.T) {
	f := repoFixture(t, map[string]string{"CLAUDE.md": "rules\n", "rules.md": "rules\n", "dot/settings.json": "{}"})
	outside := testenv.Dir(t)
	must(t, os.MkdirAll(f.paths.Claude, 0o755))
	for link, to := range map[string]string{
		f.root + "/alias.md": "CLAUDE.md", f.root + "/AGENTS.md": "rules.md", f.root + "/GEMINI.md": "later.md",
		f.root + "/out": outside, f.root + "/refs": ".git/refs", f.root + "/dangling.md": outside + "/new.md",
		f.paths.Claude + "/settings.json": f.root + "/dot/settings.json",
	} {
		must(t, os.Symlink(to, link))
	}
	f.write(f.root, "frozen.md", "x")
	must(t, os.Chmod(f.root+"/frozen.md", 0o444))
	before := snapshot(t, f.root, outside)
	for _, path := range []string{
		"CLAUDE.md", "docs/claude.MD", "soul.md", "USER.md", "HABITS.md", "HEARTBEAT.md", "alias.md", "rules.md", "later.md",
		"out/a.md", "dangling.md", "../a.md", outside + "/a.md", "", ".git/config", ".GIT/x", "refs/x", "dot/settings.json", "dot", "frozen.md",
	} {
		t.Log(path)
		f.expect("failed", user, f.inProject(path, replaceWith("ours\n")))
	}
	sameFiles(t, snapshot(t, f.root, outside), before)
	equal(t, f.table.Writes, 0)
}

func TestSettingsChangeThroughTwoLinksAndOnlyForTheUser(t *testing.T) {
	f := plainFixture(t)
	f.write(f.root, "real.json", `{"token":"s3cret"}`)
	must(t, os.Chmod(f.root+"/real.json", 0o600))
	must(t, os.MkdirAll(f.paths.Claude, 0o755))
	must(t, os.Symlink(f.root+"/real.json", f.vault+"/hop"))
	must(t, os.Symlink(f.vault+"/hop", f.paths.Claude+"/settings.json"))
	edit := writer.Edit{Target: writer.InSettings(f.paths.Claude, "settings.json"), Change: replaceWith(`{"token":"s3cret","hooks":1}`)}
	f.expect("failed", daemon, edit)
	f.expect("updated", user, edit)
	equal(t, snapshot(t, f.root)[f.root+"/real.json"], `-rw------- {"token":"s3cret","hooks":1}`)
	to, err := os.Readlink(edit.Target.Abs())
	must(t, err)
	equal(t, to, f.vault+"/hop")
	sets, err := f.Journal(writer.Filter{})
	must(t, err)
	equal(t, strings.Contains(sets[0].Files[0].Diff, "s3cret"), false)
}

func TestLinkInsideTheRootSurvives(t *testing.T) {
	f := plainFixture(t)
	f.write(f.vault, "real/n.md", "mine\n")
	must(t, os.Symlink("real/n.md", f.vault+"/n.md"))
	must(t, os.Symlink(f.vault, f.root+"/vault"))
	f.expect("updated", user, writer.Edit{Target: writer.InVault(f.root+"/vault", "n.md"), Change: replaceWith("new\n")})
	f.holds(f.vault, "real/n.md", "new\n")
}

func TestVaultMemoryChangesOnlyInItsSection(t *testing.T) {
	f := plainFixture(t)
	const text = "# M\n\n## Active Projects\n\n## Facts\n"
	f.expect("created", user, f.inVault("MEMORY.md", replaceWith(text)))
	must(t, os.Symlink("MEMORY.md", f.vault+"/alias.md"))
	for _, name := range []string{"MEMORY.md", "alias.md"} {
		f.expect("failed", user, f.inVault(name, writer.Block("a", "x")))
		f.expect("failed", user, f.inVault(name, activeLine("a", "x\n## Escaped")))
		f.expect("failed", user, f.inVault(name, replaceWith("new\n"+text)))
	}
	f.holds(f.vault, "MEMORY.md", text)
}

func TestUnreadableFilesAreLeftAndNamed(t *testing.T) {
	f := plainFixture(t)
	testenv.Write(t, f.vault, map[string]string{"wide.md": "\xff\xfea\x00", "binary.md": "a\x00b", ".cloud.md.icloud": "stub", "huge.md": ""})
	must(t, os.Truncate(f.vault+"/huge.md", 17<<20))
	must(t, syscall.Mkfifo(f.vault+"/pipe.md", 0o644))
	var edits []writer.Edit
	for _, name := range []string{"wide.md", "binary.md", "cloud.md", "huge.md", "pipe.md", "fine.md"} {
		edits = append(edits, f.inVault(name, seeded(writer.Block("a", "x"), "")))
	}
	f.expect("held:not-text held:not-text held:evicted failed failed created", daemon, edits...)
	f.listed("binary.md:not-text cloud.md:evicted wide.md:not-text")
	must(t, os.Rename(f.vault+"/.cloud.md.icloud", f.vault+"/cloud.md"))
	f.expect("created", daemon, edits[2])
	f.listed("binary.md:not-text wide.md:not-text")
}

func TestNoHomePathReachesAProjectFile(t *testing.T) {
	f := plainFixture(t)
	home := f.paths.Home
	text := "see " + filepath.Join(home, "a") + " and " + home + "x\n"
	f.write(f.root, "c.md", "my "+home+"\n")
	f.expect("created created updated created", user,
		f.report(text), f.inProject("b.md", seeded(writer.Part{Key: "a", Text: text}, home+"\n")),
		f.inProject("c.md", replaceWith("my "+home+"\n"+text)), f.inVault("d.md", writer.File{Content: text}))
	clean := "see ~/a and " + home + "x\n"
	f.holds(f.root, "REPORT.md", clean)
	f.holds(f.root, "b.md", "~\n\n"+clean)
	f.holds(f.root, "c.md", "my "+home+"\n"+clean)
	f.holds(f.vault, "d.md", text)
	f.expect("unchanged", user, f.report(text))
}
