package obsidian_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/vault/obsidian"
)

var day = time.Date(2027, 1, 2, 3, 53, 7, 0, time.FixedZone("", 8*3600))

func TestMoment(t *testing.T) {
	for format, want := range map[string]string{
		"YYYY/MMMM/YYYY-MMM-DD":  "2027/January/2027-Jan-02",
		"dddd, MMMM Do YY":       "Saturday, January 2nd 27",
		"gggg-[W]ww GGGG-[W]WW":  "2027-W01 2026-W53",
		"YYYYMMDDHHmm":           "202701020353",
		"[Daily] D.M.Y \\Q Q dd": "Daily 2.1.2027 Q 1 Sa",
		"DDDD h:mm a Z":          "002 3:53 am +08:00",
		"YYYY年MM月DD日":            "2027年01月02日",
		"LL":                     "January 2, 2027",
	} {
		if got := obsidian.Moment(format, day); got != want {
			t.Errorf("%s: got %q, want %q", format, got, want)
		}
	}
}

func FuzzMoment(f *testing.F) {
	f.Add("YYYY-[W]ww \\Do SSS Hmmss")
	f.Fuzz(func(t *testing.T, format string) {
		obsidian.Moment(format, day)
		if !strings.ContainsAny(format, "[]") && obsidian.Moment("["+format+"]", day) != format {
			t.Errorf("%q did not stay literal in brackets", format)
		}
	})
}

func TestDailyPath(t *testing.T) {
	const core, periodic = ".obsidian/daily-notes.json", ".obsidian/plugins/periodic-notes/data.json"
	for name, c := range map[string]struct {
		files     map[string]string
		sub, want string
	}{
		"no settings":     {want: "daily/2027-01-02.md"},
		"existing folder": {files: map[string]string{"Daily/a.md": "", core: "{}"}, want: "Daily/2027-01-02.md"},
		"root":            {files: map[string]string{core: `{"format":"YYYY/MM/DD"}`}, want: "2027/01/02.md"},
		"byte order mark": {files: map[string]string{core: "\ufeff" + `{"folder":"/Log/"}`}, want: "Log/2027-01-02.md"},
		"renamed":         {files: map[string]string{".phone/daily-notes.json": `{"folder":"Log"}`}, want: "Log/2027-01-02.md"},
		"subfolder":       {files: map[string]string{core: `{"folder":"Memory/log"}`}, sub: "Memory", want: "log/2027-01-02.md"},
		"outside":         {files: map[string]string{core: `{"folder":"../Journal"}`}, want: "daily/2027-01-02.md"},
		"switched off": {
			files: map[string]string{core: `{"folder":"Log"}`, ".obsidian/core-plugins.json": `{"daily-notes":false}`},
			want:  "daily/2027-01-02.md",
		},
		"periodic wins": {
			files: map[string]string{core: `{"folder":"Log"}`, periodic: `{"daily":{"enabled":true,"folder":"P"}}`},
			want:  "P/2027-01-02.md",
		},
		"periodic removed": {
			files: map[string]string{core: `{"folder":"Log"}`, periodic: `{"daily":{"enabled":true}}`, ".obsidian/community-plugins.json": `[]`},
			want:  "Log/2027-01-02.md",
		},
		"calendar sets": {
			files: map[string]string{periodic: `{"activeCalendarSet":"b","calendarSets":[{"id":"a"},{"id":"b","day":{"enabled":true,"folder":"B"}}]}`},
			want:  "B/2027-01-02.md",
		},
	} {
		dir := testenv.Dir(t)
		testenv.Write(t, dir, c.files)
		if note, err := obsidian.Daily(filepath.Join(dir, c.sub), day); err != nil || note.Path != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, note.Path, err, c.want)
		}
	}
}

func TestPublishedSettings(t *testing.T) {
	for _, c := range [][3]string{
		{"settings-compact/daily-notes.json", "daily-notes.json", "06 - Daily/20270102.md"},
		{"settings-periodic-notes/data.json", "plugins/periodic-notes/data.json", "Calendar/Daily/2027-01-02.md"},
	} {
		dir := testenv.Dir(t)
		testenv.Write(t, dir, map[string]string{".obsidian/" + c[1]: testenv.Read(t, testenv.Shared(t, "documents", "daily", c[0]))})
		if note, err := obsidian.Daily(dir, day); err != nil || note.Path != c[2] {
			t.Errorf("%s: got %q, %v", c[0], note.Path, err)
		}
	}
}

func TestBrokenSettingsAreNamed(t *testing.T) {
	dir := testenv.Dir(t)
	testenv.Write(t, dir, map[string]string{".obsidian/daily-notes.json": `{"folder":"Log",`})
	if _, err := obsidian.Daily(dir, day); err == nil || !strings.Contains(err.Error(), "daily-notes.json") {
		t.Errorf("got %v", err)
	}
}

func TestTemplate(t *testing.T) {
	dir := testenv.Dir(t)
	testenv.Write(t, dir, map[string]string{
		".obsidian/daily-notes.json": `{"format":"YYYY/YYYYMMDD","template":"T/Day"}`,
		"T/Day.md": "{{title}} {{date}} {{ time }} {{date:dddd}} {{date-1M:MMM}} {{other}}\n" +
			`<% tp.file.title %> <% tp.date.now("MM-DD", -2) %> <% tp.date.tomorrow() %> <% tp.web.daily_quote() %>`,
	})
	note, err := obsidian.Daily(dir, day)
	if err != nil {
		t.Fatal(err)
	}
	want := "20270102 2027-01-02 03:53 Saturday Dec {{other}}\n20270102 12-31 2027-01-03 <% tp.web.daily_quote() %>"
	if got, err := note.Initial(); err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}
