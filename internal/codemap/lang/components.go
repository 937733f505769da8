package lang

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
)

var (
	vue    = singleFile("Vue", ".vue")
	svelte = singleFile("Svelte", ".svelte")
)

// singleFile is a language of components that hold their script beside their markup.
func singleFile(name, extension string) Language {
	l := script(name, syntax.TypeScript, nil, extension)
	l.code = scriptsOf
	return l
}

// scriptsOf keeps what stands in the script elements that start a line, each on its own lines.
func scriptsOf(source string) string {
	var out strings.Builder
	for rest := "\n" + source; ; {
		markup, element, found := strings.Cut(rest, "\n<script")
		if !found {
			return strings.TrimPrefix(out.String(), "\n")
		}
		element, rest, _ = strings.Cut(element, "</script>")
		end, quoted := 0, false
		for ; end < len(element) && (quoted || element[end] != '>'); end++ { // generic="T extends List<U>"
			quoted = quoted != (element[end] == '"')
		}
		out.WriteString(strings.Repeat("\n", 1+strings.Count(markup, "\n")+strings.Count(element[:end], "\n")))
		out.WriteString(strings.TrimPrefix(element[end:], ">"))
	}
}
