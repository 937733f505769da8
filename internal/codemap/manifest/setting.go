package manifest

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// Setting is the value of a dotted key in a properties file or the first document of a YAML file, or "".
func Setting(file, text, key string) string {
	if last := key[strings.LastIndexByte(key, '.')+1:]; !strings.Contains(text, last) {
		return ""
	}
	if strings.HasSuffix(file, ".properties") {
		for line := range strings.Lines(text) {
			if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(name) == key {
				return strings.TrimSpace(value)
			}
		}
		return ""
	}
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 {
		return ""
	}
	return nested(document.Content[0], key)
}

// nested allows for keys that are themselves dotted.
func nested(mapping *yaml.Node, key string) string {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		name, value := mapping.Content[i].Value, mapping.Content[i+1]
		if name == key {
			return value.Value
		}
		if rest, ok := strings.CutPrefix(key, name+"."); ok && nested(value, rest) != "" {
			return nested(value, rest)
		}
	}
	return ""
}
