package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var (
	invocation = regexp.MustCompile("(?m)(?:^ *|`|\\$ |\\| )brainsyncd ([a-z][^`|>#\n]*?)(?:  |[`|>#]|$)")
	longFlag   = regexp.MustCompile(`--([a-z-]+)`)
)

// checkInvocations fails for each command line in text that names a command or
// a flag that does not exist. It returns how many it found.
func checkInvocations(t *testing.T, where, text string) int {
	t.Helper()
	root := new(app).rootCommand()
	root.InitDefaultCompletionCmd()
	found := invocation.FindAllStringSubmatch(text, -1)
	for _, match := range found {
		cmd, _, err := root.Find(strings.Fields(match[1]))
		if err != nil {
			t.Errorf("%s: %q: %v", where, match[1], err)
			continue
		}
		for _, flag := range longFlag.FindAllStringSubmatch(match[1], -1) {
			if cmd.Flag(flag[1]) == nil {
				t.Errorf("%s: `%s` has no %s", where, cmd.CommandPath(), flag[0])
			}
		}
	}
	return len(found)
}

func TestEveryCommandHasExamplesAndPlainSwitches(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if checkInvocations(t, cmd.CommandPath(), cmd.Example) == 0 {
			t.Errorf("`%s` has no example", cmd.CommandPath())
		}
		if usage := cmd.UsageString(); strings.Contains(usage, "true|false") || strings.Contains(usage, "default false") {
			t.Errorf("`%s` shows a switch with a value", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(new(app).rootCommand())
}

func TestTheManualsCommandsAndLinksExist(t *testing.T) {
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]+`")
	link := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	punctuation := regexp.MustCompile(`[^\w\n #-]`)
	read := func(path string) string {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Error(err)
		}
		return string(content)
	}
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md", "../../CHANGELOG.md") {
		text := read(page)
		checkInvocations(t, page, strings.Join(code.FindAllString(text, -1), "\n"))
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			target := text
			if match[1] != "" {
				target = read(filepath.Join(filepath.Dir(page), match[1]))
			}
			heading := "# " + strings.ReplaceAll(match[2], "-", " ") + "\n"
			plain := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(target), ""), "-", " ")
			if match[2] != "" && !strings.Contains(plain, heading) {
				t.Errorf("%s links to %s#%s, which is no heading", page, match[1], match[2])
			}
		}
	}
}
