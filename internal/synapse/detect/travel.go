package detect

import (
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/shell"
)

// toolVariables are how the variables of common toolchains begin.
const toolVariables = "GO CGO_ NODE_ NPM_ npm_ PYTHON PIP_ UV_ CARGO_ RUST JAVA_ GRADLE_ BUNDLE_ RAILS_ DOTNET_ DOCKER_ XDG_ LC_ LANG TMPDIR HOME PATH CI TZ"

// general words the advice for other projects, without paths and values. It is
// "" if the advice rests on a name that may be this project's own: one that
// neither common tools nor the failure's signature have.
func general(advice, signature string) string {
	spans := strings.Split(advice, "`")
	for i := 1; i < len(spans); i += 2 {
		words := strings.Fields(spans[i])
		for j, word := range words {
			if words[j] = generalWord(word, signature); words[j] == "" {
				return ""
			}
		}
		spans[i] = strings.Join(words, " ")
	}
	return strings.Join(spans, "`")
}

func generalWord(word, signature string) string {
	known := func(name string) bool { return shell.IsCommon(name) || mentions(signature, name) }
	name, value, assigned := strings.Cut(word, "=")
	dir, file := path.Split(strings.TrimPrefix(word, "./"))
	switch {
	case assigned:
		if !known(name) && !slices.ContainsFunc(strings.Fields(toolVariables), func(start string) bool {
			return name == start || strings.HasPrefix(name, start) && (strings.HasSuffix(start, "_") || !strings.Contains(name, "_"))
		}) {
			return ""
		}
		return name + "=" + generalValue(strings.Trim(value, `"'`))
	case strings.HasPrefix(word, "<") || word == ".":
		return word
	case !known(file):
		return ""
	case slices.Contains([]string{"", ".venv/bin/", "venv/bin/", "node_modules/.bin/", "vendor/bin/", "bin/"}, dir):
		return word
	case strings.HasSuffix(dir, "bin/"):
		return "<path>/" + file
	}
	return ""
}

func generalValue(value string) string {
	switch {
	case slices.Contains([]string{"0", "1", "true", "false", "on", "off", "test", "development", "info", "."}, value):
		return value
	case strings.Contains(value, "/") && !strings.Contains(value, "://"):
		return "<path>"
	}
	return "<value>"
}
