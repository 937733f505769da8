package deployment

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/checkout"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

// readDockerfiles makes a service of each image that is meant to run, the first of each folder.
func readDockerfiles(folder *checkout.Folder, files []string) Topology {
	t := Topology{Tool: "Docker"}
	for _, file := range files {
		s, runs := readDockerfile(folder.Text(file))
		s.Name, _, _ = strings.Cut(file, "/")
		if s.Name == file || lex.HasWord(s.Name, "docker packaging build deploy") {
			s.Name = "container"
		} else if lex.HasWord(s.Name, "apps services packages cmd") {
			s.Name = path.Base(path.Dir(file))
		}
		if runs && !slices.ContainsFunc(t.Services, func(other Service) bool { return other.Name == s.Name }) {
			t.Source, t.Services = cmp.Or(t.Source, file), append(t.Services, s)
		}
	}
	if len(t.Services) > 1 {
		t.Source = "each service's Dockerfile"
	}
	return t
}

func readDockerfile(text string) (s Service, runs bool) {
	variables, stages, stage := map[string]string{}, map[string]Service{}, ""
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		line = os.Expand(line, func(name string) string { return cmp.Or(variables[name], withDefaults("${"+name+"}")) })
		fields := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n[],\"'", r) })
		fields = slices.DeleteFunc(fields, func(field string) bool { return strings.HasPrefix(field, "--") })
		if len(fields) < 2 {
			continue
		}
		switch arguments := fields[1:]; strings.ToUpper(fields[0]) {
		case "ARG", "ENV":
			for _, pair := range arguments {
				name, value, _ := strings.Cut(pair, "=")
				variables[name] = cmp.Or(value, variables[name])
			}
		case "FROM":
			stages[stage], stage = s, arguments[len(arguments)-1]
			if s = stages[arguments[0]]; s.Image == "" {
				s.Image = arguments[0]
			}
		case "EXPOSE":
			for _, port := range arguments {
				s.Exposed, runs = append(slices.Clip(s.Exposed), "port "+port), true
			}
		case "VOLUME":
			for _, mount := range arguments {
				s.Volumes = append(slices.Clip(s.Volumes), Volume{Name: mount})
			}
		case "ENTRYPOINT", "CMD":
			if runs = true; len(s.Details) == 0 {
				s.Details = []string{"Runs " + path.Base(arguments[0])}
			}
		}
	}
	s.Image, s.Details = "", append([]string{"Based on " + publicImage(s.Image)}, s.Details...)
	return s, runs
}

// publicImage is an image's name without its digest, or any secret that a variable brought in.
func publicImage(image string) string {
	image, _, _ = strings.Cut(image, "@sha256")
	return redact.String(image)
}
