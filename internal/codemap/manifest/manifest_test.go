package manifest

import (
	"fmt"
	"strings"
	"testing"
)

var samples = []struct{ file, text, want string }{
	{"package.json", `{"name":"a","dependencies":{"next":"15","ui":"workspace:*"},"devDependencies":{"jest":"29"}}`, "a: next 15, ui workspace:* local, jest 29 dev"},
	{"go.mod", "module a\nrequire (\n\tx.io/b v1.0.0\n\tx.io/c v1.0.0 // indirect\n)\n", "a: x.io/b v1.0.0"},
	{"Cargo.toml", "[package]\nname='a'\n[dependencies]\nsqlx={version='0.8',features=['postgres']}\nown={path='../own'}\n", "a: own local, sqlx 0.8"},
	{"pyproject.toml", "[tool.poetry]\nname='a'\n[tool.poetry.dependencies]\npython='3'\nflask='^3'\n", "a: flask ^3"},
	{"requirements/dev.txt", "Some_Name[x]==1.0 \\\n  --hash=sha256:0\n-e .\ngit+https://host/x\n", ": some-name 1.0 dev"},
	{"pom.xml", `<?xml version="1.0" encoding="ISO-8859-1"?><project><artifactId>a</artifactId><properties><v>2</v></properties>
		<dependencies><dependency><groupId>g</groupId><artifactId>b</artifactId><version>${v}</version><scope>test</scope></dependency></dependencies></project>`, "a: g:b 2 dev"},
	{"build.gradle", "implementation 'org.x:b:1.0'\n// api 'org.x:old'\ntestImplementation(\"org.x:c:$v\")\nurl 'https://host/x'\n", ": org.x:b 1.0, org.x:c dev"},
	{"Gemfile", "gem 'rails', '~> 7'\ngroup :test do\n  gem 'rspec', require: 'x'\nend\n", ": rails ~> 7, rspec dev"},
}

func TestParse(t *testing.T) {
	for _, s := range samples {
		m, err := Parse(s.file, s.text)
		var all []string
		for _, d := range m.Dependencies {
			all = append(all, strings.Join(strings.Fields(fmt.Sprintln(d.Name, d.Version, map[bool]string{true: "dev"}[d.Dev], map[bool]string{true: "local"}[d.Local])), " "))
		}
		if got := m.Name + ": " + strings.Join(all, ", "); err != nil || got != s.want {
			t.Errorf("%s: %q, %v", s.file, got, err)
		}
	}
}

func TestStackLeavesOutServersUsedOnlyInDevelopment(t *testing.T) {
	stack := StackOf([]Dependency{{Name: "express", Dev: true}, {Name: "sqlx", Features: []string{"postgres"}}, {Name: "@clerk/nextjs"}},
		[]string{"deploy/Dockerfile.prod"}, func(string) int { return 0 })
	if got := fmt.Sprint(stack.Frameworks, stack.Databases, stack.Auth, stack.Deployment); got != "[] [PostgreSQL] [Clerk] [Docker]" {
		t.Error(got)
	}
}

func FuzzParse(f *testing.F) {
	for i, s := range samples {
		f.Add(uint(i), s.text)
	}
	f.Fuzz(func(t *testing.T, i uint, text string) {
		if m, _ := Parse(samples[i%uint(len(samples))].file, text); m == nil {
			t.Error("a manifest that does not parse must still mark its package")
		}
	})
}
