package deploy

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kardianos/service"

	"github.com/brainsyncd/brainsyncd/internal/config"
)

//go:embed brainsyncd.service
var unitText string

// throughShell starts a program whose path systemd would refuse (quotes,
// backslashes) or expand ($) as a command, but accepts as an argument.
const throughShell = `/bin/sh -c 'exec "$$0" "$$1"' `

type systemd struct{}

// file ignores XDG_CONFIG_HOME, as the library does; enable makes up for it.
func (systemd) file(home string) string {
	return filepath.Join(home, ".config/systemd/user", name+".service")
}

func (systemd) option() string           { return "SystemdScript" }
func (systemd) logs(config.Paths) string { return "`journalctl --user -u " + name + "`" }

func (systemd) render(d Definition, _ config.Paths) string {
	command := unitQuote(d.Binary)
	if strings.ContainsAny(strconv.Quote(d.Binary), `'\$`) {
		command = throughShell + strings.ReplaceAll(command, "$", "$$")
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(d.Variables)) {
		lines = append(lines, "Environment="+unitQuote(name+"="+d.Variables[name]))
	}
	// The manager may have a variable that the user's shell has not.
	if unset := slices.DeleteFunc(slices.Clone(config.Variables), func(name string) bool { return d.Variables[name] != "" }); len(unset) > 0 {
		lines = append(lines, "UnsetEnvironment="+strings.Join(unset, " "))
	}
	return strings.NewReplacer("@COMMAND@", command+" run", "@ENVIRONMENT@", strings.Join(lines, "\n")).Replace(unitText)
}

// unitQuote relies on systemd reading the escapes that Go writes. A brace is
// escaped for the library, which takes our text for a template.
func unitQuote(text string) string {
	return strings.NewReplacer("%", "%%", "{", `\x7b`).Replace(strconv.Quote(text))
}

func unitUnquote(text string) string {
	quoted, err := strconv.QuotedPrefix(text)
	if err != nil {
		text, _, _ = strings.Cut(text, " ") // edited by hand
	} else {
		text, _ = strconv.Unquote(quoted)
	}
	return strings.ReplaceAll(text, "%%", "%")
}

func (systemd) parse(text string) Definition {
	d := Definition{Variables: map[string]string{}}
	for line := range strings.Lines(text) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), "="); key {
		case "ExecStart":
			if argument, ok := strings.CutPrefix(value, throughShell); ok {
				value = strings.ReplaceAll(argument, "$$", "$")
			}
			d.Binary = unitUnquote(value)
		case "Environment":
			name, value, _ := strings.Cut(unitUnquote(value), "=")
			d.Variables[name] = value
		}
	}
	return d
}

func (systemd) reach(string) error {
	const otherwise = "have your session or supervisor start `brainsyncd run`"
	if service.Platform() != "linux-systemd" {
		return errors.New("this system does not run systemd, so there is no user service; " + otherwise)
	}
	if err := systemctl("show", "--property=Version"); err != nil {
		return fmt.Errorf("no systemd user manager answers (%w); log in directly and not through su or sudo, or %s", err, otherwise)
	}
	return nil
}

// enable names the file by its path, so that systemd links it in if it keeps its units elsewhere.
func (systemd) enable(file string) error { return systemctl("enable", file) }

func systemctl(args ...string) error {
	if out, err := exec.Command("systemctl", append([]string{"--user"}, args...)...).CombinedOutput(); err != nil {
		return errors.New(cmp.Or(strings.TrimSpace(string(out)), err.Error()))
	}
	return nil
}
