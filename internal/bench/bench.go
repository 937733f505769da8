package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// bench is one run: its scratch folder, its binaries and the inputs that
// several benchmarks share.
type bench struct {
	options
	report
	dir           string
	binary, empty string
	data          string // the sample data, or ""

	largeRepo string
	million   *home
}

const noData = "needs the sample transcripts in ../shared/data"

func (b *bench) prepare() {
	if b.keep == "" {
		b.dir = must(os.MkdirTemp("", "bench"))
	} else {
		check(os.Mkdir(b.keep, 0o755))
		b.dir = must(filepath.Abs(b.keep))
	}
	b.dir, b.data = must(filepath.EvalSymlinks(b.dir)), testenv.SharedData()
	b.binary, b.empty = filepath.Join(b.dir, "brainsyncd"), filepath.Join(b.dir, "empty")
	writeFile(b.empty+".go", "package main\n\nfunc main() {}\n")
	spend(exec.Command("go", "build", "-o", b.binary, "github.com/brainsyncd/brainsyncd/cmd/brainsyncd"))
	spend(exec.Command("go", "build", "-o", b.empty, b.empty+".go"))
	if b.source == "" {
		b.source = filepath.Join(strings.TrimSpace(output(exec.Command("go", "env", "GOROOT"))), "src")
	}

	// From here on nothing can lead to the real home.
	check(os.Setenv("HOME", b.dir))
	for _, name := range append([]string{"XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"}, config.Variables...) {
		check(os.Unsetenv(name))
	}
	for _, setting := range testenv.GitEnv {
		name, value, _ := strings.Cut(setting, "=")
		check(os.Setenv(name, value))
	}
	load := strings.Fields(readFile("/proc/loadavg"))[0]
	fmt.Printf("%s, %d cores, load %s; the binary has %s\n", runtime.Version(), runtime.NumCPU(), load, megabytes(sizeOf(b.binary)))
}

func (b *bench) clean() {
	if b.keep == "" {
		_ = os.RemoveAll(b.dir) // it is in the system's temporary folder
	}
}

// peer finds a baseline's program, or says how to install it and returns "".
func (b *bench) peer(name, install string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		b.skip(fmt.Sprintf("the comparison needs %s: %s", name, install))
		return ""
	}
	return must(filepath.Abs(path))
}

func (b *bench) emptyProgram() cost { return spend(exec.Command(b.empty)) }

func readFile(path string) string { return string(must(os.ReadFile(path))) }

func sizeOf(path string) int64 { return must(os.Stat(path)).Size() }

func writeFile[Content string | []byte](path string, content Content) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(content), 0o644))
}
