package subject_test

import (
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/vault/subject"
)

func TestComparisons(t *testing.T) {
	const (
		unrelated = iota
		related
		alike
		same
	)
	for _, c := range []struct {
		a, b string
		want int
	}{
		{"Pin the Go toolchain in CI", "Always pin Go toolchains in CI.", same},
		{"Usar migrações versionadas", "usar migracoes versionadas em todos os projetos", same},
		{"部署前先备份数据库", "部署前先备份数据库。", same},
		{"Docker builds need the lock file copied first", "Copy the lock file first to speed up Docker builds on CI", same},
		{"SQLite locks the file when two writers commit", "Two writers hit SQLite file locks under load", alike},
		{"Use PostgreSQL for persistence", "Use MongoDB for persistence", related},
		{"Use pnpm instead of yarn", "Use yarn instead of pnpm", related},
		{"Mock the database in tests", "Never mock the database in tests", related},
		{"Use PostgreSQL for persistence", "Log as JSON in all projects", unrelated},
		{"Sign every release", "The release notes of the billing service list customers by region", unrelated},
		{"Optional agent OS sandboxing", "Telemetry export bridge: optional OTLP/Loki sidecar for agent state events", unrelated},
		{"", "", unrelated},
	} {
		a, b := subject.Of(c.a), subject.Of(c.b)
		for _, pair := range [][2]subject.Terms{{a, b}, {b, a}} {
			got := unrelated
			switch x, y := pair[0], pair[1]; {
			case x.Same(y):
				got = same
			case x.Alike(y):
				got = alike
			case x.Related(y):
				got = related
			}
			if got != c.want {
				t.Errorf("%q and %q: got %d, want %d", c.a, c.b, got, c.want)
			}
		}
	}
}
