package transcript

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

const log = claudeDir + "s.jsonl"

func TestNothingNewCommitsNothing(t *testing.T) {
	m := newMachine(t, app)
	m.write(log, typed("1", "hello"), bash("2", "make"), `{"torn`)
	m.write(claudeDir+"junk.jsonl", "no JSON\n")
	m.write(claudeDir + "empty.jsonl")
	m.write(claudeDir+"other.jsonl", in("/elsewhere", typed("3", "private")))
	if result := m.scan(); !slices.Equal(result.Projects, []string{app}) || m.sink.commits != 1 {
		t.Errorf("%d commits, %+v", m.sink.commits, result)
	}
	if result := m.scan(); result.Files > 0 || result.Projects != nil || m.sink.commits != 1 {
		t.Errorf("again: %d commits, %+v", m.sink.commits, result)
	}
}

func TestResultCompletesCallOfEarlierRead(t *testing.T) {
	m := newMachine(t, app)
	result := answer("1", "make: *** [test] Error 1", false)
	m.write(log, bash("1", "TOKEN=abc123def make test | tail"), result[:40])
	m.expect(app, "command TOKEN=[REDACTED] make test | tail")
	for _, cursor := range m.sink.cursors {
		if strings.Contains(string(cursor), "abc123def") {
			t.Errorf("the cursor holds the secret: %s", cursor)
		}
	}
	m.append(log, result[40:])
	m.expect(app, "command TOKEN=[REDACTED] make test | tail | is failed | errors make: *** [test] Error 1")
}

func TestOddlySavedFilesReadTheSame(t *testing.T) {
	a, b := typed("1", "one"), typed("2", "two")
	for name, content := range map[string]string{
		"BOM and CRLF":    "\uFEFF" + strings.ReplaceAll(a+b, "\n", "\r\n"),
		"blank lines":     "\n \n" + a + "\n\n" + b,
		"one line":        strings.TrimSpace(a) + b,
		"no last newline": a + strings.TrimSpace(b),
		"torn between":    a + b[:30] + "\n" + b,
		"other values":    "[1]\nnull\n" + a + `{"type":"user","message":7}` + "\n" + b,
		"spaced":          strings.ReplaceAll(in("/x", a)+a+b, `":`, `": `),
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, app)
			m.write(log, content)
			m.expect(app, "prompt one", "prompt two")
		})
	}
}

func TestRewrittenFileIsReadAgain(t *testing.T) {
	m := newMachine(t, app)
	m.write(log, typed("1", "one"), typed("2", "two"))
	m.scan()
	m.write(log, typed("3", "cut"))
	m.expect(app, "prompt one", "prompt two", "prompt cut")
	m.write(log, typed("4", "new"), typed("5", "longer"))
	m.expect(app, "prompt one", "prompt two", "prompt cut", "prompt new", "prompt longer")
}

func TestRecordsGoToTheProjectOfTheirOwnFolder(t *testing.T) {
	m := newMachine(t, app, "/work/lib")
	m.write(log, in("/work/app2", typed("0", "private")), typed("1", "one"), in("/work/lib/src", typed("2", "two")),
		bash("3", "cd /tmp"), in("/tmp", answer("3", "", false), bash("4", "private")),
		in(app+"/.claude/worktrees/x/web", use("5", "Write", `{"file_path":"/work/app/.claude/worktrees/x/web/a.ts"}`)))
	m.expect(app, "prompt one", "command cd /tmp | is ok", "edit web/a.ts | in web")
	m.expect("/work/lib", "prompt two | in src")
	if cursor := string(m.sink.cursors[CursorPrefix+filepath.Join(m.paths.Home, log)]); cursor == "" || strings.Contains(cursor, "private") {
		t.Errorf("cursor: %q", cursor)
	}
}

func TestLaterProjectRereadsOnlyItsFiles(t *testing.T) {
	m := newMachine(t, app)
	m.write(log, typed("1", "one"))
	m.write(claudeDir+"mixed.jsonl", in("/x", typed("2", "private")), in("/work/lib/src", typed("3", "lib")))
	m.write(claudeDir+"tree.jsonl", in("/trees/a", typed("4", "tree")))
	m.write(claudeDir+"inner.jsonl", in(app+"/web", typed("5", "inner")))
	m.scan()
	for _, step := range []struct {
		change func()
		files  int
	}{
		{func() { m.register("/unrelated") }, 0},
		{func() { m.register("/work/lib") }, 1},
		{func() { m.projects[0].Aliases = []string{"/trees/a"} }, 1},
		{func() { m.register(app + "/web") }, 1},
		{func() { m.projects[2].Added = time.Unix(1, 0) }, 1}, // removed and added again
		{func() {}, 0},
	} {
		step.change()
		if result := m.scan(); result.Files != step.files {
			t.Errorf("read %d files, want %d, with %+v", result.Files, step.files, m.projects)
		}
	}
	m.expect(app, "prompt one", "prompt tree")
	m.expect("/work/lib", "prompt lib | in src")
	m.expect(app+"/web", "prompt inner")
}

func TestOnlyReadsTheHintedFiles(t *testing.T) {
	m := newMachine(t, app)
	hinted := m.write(log, typed("1", "one"))
	m.write(claudeDir+"t.jsonl", typed("2", "two"))
	m.write(claudeDir+"s/subagents/agent-1.jsonl", typed("3", "three"))
	opts := m.options()
	opts.Only = []string{hinted, hinted, strings.TrimSuffix(hinted, ".jsonl"), hinted + ".gone", "/etc/hostname"}
	var done, total int64
	opts.Progress = func(d, t int64) { done, total = d, t }
	result, err := Scan(t.Context(), opts)
	if err != nil || result.Files != 2 || result.Faults != nil || len(m.events(app)) != 2 || done != total || done == 0 {
		t.Errorf("%+v, %v, %d of %d bytes", result, err, done, total)
	}
}

func TestLinkedProjectFolderIsRead(t *testing.T) {
	m := newMachine(t, app)
	m.write(log)
	synced := filepath.Dir(m.write("synced/s.jsonl", typed("1", "one")))
	for _, link := range []string{filepath.Join(m.paths.Claude, "projects", "linked"), filepath.Join(synced, "loop")} {
		if err := os.Symlink(synced, link); err != nil {
			t.Fatal(err)
		}
	}
	m.expect(app, "prompt one")
}

func TestBadFilesStopNoOther(t *testing.T) {
	m := newMachine(t, app)
	m.write(claudeDir+"a.jsonl", "\xff\xfe{\x00}\x00\n\x00")
	m.write(claudeDir+"b.jsonl", "no JSON\n")
	m.write(claudeDir+"c.jsonl", typed("1", "before"), typed("2", strings.Repeat("x\n", maxLine/3)),
		"["+strings.Repeat("0,", 2*maxValues)+"0]\n", typed("3", "after"))
	m.write(claudeDir+"d.jsonl", strings.Replace(typed("4", "undated"), "2026-01-02T", "2/1/2026 ", 1))
	m.write(codexDir+"d.jsonl.zst", "not compressed")
	m.write(geminiDir+"e.json", `{"messages":[{"id":`)
	if err := syscall.Mkfifo(filepath.Join(m.paths.Home, claudeDir, "pipe.jsonl"), 0o600); err != nil {
		t.Fatal(err)
	}
	result := m.scan()
	causes := []string{
		"a.jsonl: is in UTF-16", "b.jsonl: skipped 1 of", "c.jsonl: skipped 2 of", "d.jsonl: skipped 1 of its events",
		"d.jsonl.zst: invalid", "e.json: read up to byte",
	}
	if !slices.EqualFunc(result.Faults, causes, func(f Fault, cause string) bool { return strings.Contains(f.Error(), cause) }) {
		t.Errorf("faults: %v", result.Faults)
	}
	m.expect(app, "prompt before", "prompt after")
	if m.sink.commits != 1 {
		t.Errorf("%d commits: bad files were read again", m.sink.commits)
	}
}

func TestImagesDoNotCountTowardsTheLimit(t *testing.T) {
	m := newMachine(t, app)
	image := `{"type":"image","source":{"data":"` + strings.Repeat("iVBO", maxLine/3) + `"}}`
	m.write(log, claudeRecord("user", "1", "["+image+`,{"type":"text","text":"look"}]`))
	m.expect(app, "prompt look")
	m.append(log, typed("2", "next"))
	m.expect(app, "prompt look", "prompt next")
}

func TestLongFileIsCommittedInBatchesAndResumes(t *testing.T) {
	const calls = 4 * batchEvents
	m := newMachine(t, app)
	var content strings.Builder
	for i := range calls {
		content.WriteString(bash(strconv.Itoa(i), "make") + answer(strconv.Itoa(i), "", false))
	}
	m.write(log, content.String())
	full := errors.New("disk full")
	m.sink.fail = func() error {
		if m.sink.commits == 1 {
			return full
		}
		return nil
	}
	if _, err := Scan(t.Context(), m.options()); !errors.Is(err, full) {
		t.Fatalf("got %v", err)
	}
	m.sink.fail = nil
	opts := m.options()
	opts.Progress = func(_, total int64) {
		if total >= int64(content.Len()) {
			t.Fatal("started over")
		}
	}
	if _, err := Scan(t.Context(), opts); err != nil || len(m.events(app)) != calls || m.sink.largest > 2*batchEvents {
		t.Errorf("%v, %d events, at most %d at once", err, len(m.events(app)), m.sink.largest)
	}
}

func TestCancelledScanStops(t *testing.T) {
	m := newMachine(t, app)
	m.write(log, typed("1", "one"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Scan(ctx, m.options()); !errors.Is(err, context.Canceled) || m.sink.commits > 0 {
		t.Errorf("%v after %d commits", err, m.sink.commits)
	}
}

func TestPlainFileOutranksCompressed(t *testing.T) {
	m := newMachine(t, app)
	packer, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer packer.Close()
	plain := m.write(codexDir+"r.jsonl", codexMeta("a", ""), codexPrompt("one"))
	m.write(codexDir+"r.jsonl.zst", string(packer.EncodeAll([]byte(codexMeta("a", "")+codexPrompt("one")+codexPrompt("two")), nil)))
	m.expect(app, "prompt one")
	if err := os.Remove(plain); err != nil {
		t.Fatal(err)
	}
	m.expect(app, "prompt one", "prompt two")
}
