package architecture

import (
	"fmt"
	"path"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// anonymous files take their meaning from their folder.
const anonymous = "index __init__ mod lib route page"

func moduleName(file string) string {
	if name, _, _ := strings.Cut(path.Base(file), "."); name != "" && !lex.In(name, anonymous) {
		return name
	}
	return path.Base(path.Dir(file))
}

func singular(word string) string {
	switch {
	case strings.HasSuffix(word, "ies") && len(word) > 4:
		return word[:len(word)-3] + "y"
	case strings.HasSuffix(word, "sses"), strings.HasSuffix(word, "ches"), strings.HasSuffix(word, "xes"):
		return word[:len(word)-2]
	case strings.HasSuffix(word, "ss"), strings.HasSuffix(word, "us"):
		return word
	}
	return strings.TrimSuffix(word, "s")
}

// some lists as many names as fit in a width, at least one, and counts the rest.
func some(names []string, width int) string {
	if len(names) == 0 {
		return ""
	}
	list := names[0]
	for i, name := range names[1:] {
		if len(list)+len(name)+6 > width && (i+2 < len(names) || len(list)+len(name)+2 > width) {
			return fmt.Sprintf("%s +%d", list, len(names)-1-i)
		}
		list += ", " + name
	}
	return list
}
