package deploy

import (
	_ "embed"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

//go:embed brainsyncd.plist
var plistText string

type launchd struct{}

func (launchd) file(home string) string {
	return filepath.Join(home, "Library/LaunchAgents", name+".plist")
}

func (launchd) option() string                 { return "LaunchdConfig" }
func (launchd) logs(paths config.Paths) string { return filepath.Join(paths.Data, "service.log") }

func (l launchd) render(d Definition, paths config.Paths) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(d.Variables)) {
		lines = append(lines, "\t\t<key>"+name+"</key>", "\t\t<string>"+plistEscape(d.Variables[name])+"</string>")
	}
	return strings.NewReplacer(
		"@BINARY@", plistEscape(d.Binary), "@ENVIRONMENT@", strings.Join(lines, "\n"), "@ERRORS@", plistEscape(l.logs(paths)),
	).Replace(plistText)
}

// plistEscape also escapes braces, for the library takes our text for a template.
func plistEscape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder does not fail
	return strings.ReplaceAll(escaped.String(), "{", "&#123;")
}

func (launchd) parse(text string) Definition {
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
		Tables    []struct {
			Keys   []string `xml:"key"`
			Values []string `xml:"string"`
		} `xml:"dict>dict"`
	}
	d := Definition{Variables: map[string]string{}}
	if xml.Unmarshal([]byte(text), &plist) != nil || len(plist.Arguments) == 0 {
		return d
	}
	d.Binary = plist.Arguments[0]
	for _, table := range plist.Tables {
		for i := range min(len(table.Keys), len(table.Values)) {
			d.Variables[table.Keys[i]] = table.Values[i]
		}
	}
	return d
}

// reach guards the account's own agent: the library writes there whatever HOME says.
func (launchd) reach(home string) error {
	account, err := user.Current()
	if err == nil && project.Resolve(account.HomeDir) != project.Resolve(home) {
		return fmt.Errorf("HOME is %s, but launchd starts agents from %s; leave HOME as it is, or use `brainsyncd run`", home, account.HomeDir)
	}
	if os.Getuid() == 0 {
		return errors.New("the service belongs to a user; run this without sudo")
	}
	return nil
}

// enable has nothing to do: launchd loads all that is in the folder.
func (launchd) enable(string) error { return nil }
