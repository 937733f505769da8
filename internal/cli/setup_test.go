package cli

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/hook"
	"github.com/brainsyncd/brainsyncd/internal/setup"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

const plugin = "../setup/plugin"

func TestSkillsNameOnlyRealCommandsAndFlags(t *testing.T) {
	for _, skill := range setup.SkillNames() {
		text := testenv.Read(t, plugin, "skills", skill, "SKILL.md")
		lines := regexp.MustCompile("`brainsyncd ([^`]+)`").FindAllStringSubmatch(text, -1)
		if len(lines) == 0 || !strings.HasPrefix(text, "---\nname: "+skill+"\ndescription: ") {
			t.Errorf("%s has no command, or another name", skill)
		}
		for _, line := range lines {
			cmd, rest, err := new(app).rootCommand().Find(strings.Fields(line[1]))
			if err == nil {
				err = cmd.ParseFlags(rest)
			}
			if err == nil {
				err = cmd.ValidateArgs(cmd.Flags().Args())
			}
			if err != nil {
				t.Errorf("%s: %s: %v", skill, line[0], err)
			}
		}
	}
}

func TestThePluginHasTheHooksThatSetupInstalls(t *testing.T) {
	var file struct {
		Hooks map[string][]struct {
			Matcher string
			Hooks   []struct{ Timeout time.Duration }
		}
	}
	if err := json.Unmarshal([]byte(testenv.Read(t, plugin, "hooks/hooks.json")), &file); err != nil {
		t.Fatal(err)
	}
	events := hook.Events(event.Claude)
	for _, e := range events {
		groups := file.Hooks[e.Name]
		if len(file.Hooks) != len(events) || len(groups) != 1 || groups[0].Matcher != "" || groups[0].Hooks[0].Timeout*time.Second != e.Timeout {
			t.Errorf("want %+v among %d events, got %+v among %d", e, len(events), groups, len(file.Hooks))
		}
	}
}
