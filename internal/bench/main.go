// Command bench builds brainsyncd and measures each of its budgets beside its
// baseline, on inputs that it makes in a scratch folder. docs/performance.md
// has the method and the figures.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
)

// benchmark measures one budget, or one group that shares its inputs.
type benchmark struct {
	name string
	run  func(*bench)
}

var budgets = []benchmark{
	{"first-read", firstRead},
	{"long-history", longHistory},
	{"watch", watching},
	{"idle", idle},
	{"commit", commitToReport},
	{"analyze", analyze},
	{"pass", scheduledPass},
	{"hook", hook},
	{"queries", queries},
	{"sync", syncNothing},
	{"map", codeMap},
	{"monorepo", monorepo},
	{"lint", lintVault},
}

// surveys have no budget, and run only when named.
var surveys = []benchmark{{"commands", everyCommand}}

// options are the flags.
type options struct {
	ccusage string
	source  string
	keep    string
	copies  int
}

func main() {
	var o options
	flag.StringVar(&o.ccusage, "ccusage", "ccusage", "`path` of ccusage's native binary")
	flag.StringVar(&o.source, "source", "", "`folder` of source code to map (default Go's own)")
	flag.StringVar(&o.keep, "keep", "", "work in this new `folder` and keep it, for profiling")
	flag.IntVar(&o.copies, "copies", 10, "how many times the large inputs repeat the small ones")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: go run ./internal/bench [flags] [NAME...]\nbudgets, all by default: %s\nalso: %s\n", names(budgets), names(surveys))
		flag.PrintDefaults()
	}
	flag.Parse()
	chosen, err := choose(flag.Args())
	if err != nil || o.copies < 1 {
		fmt.Fprintln(os.Stderr, "bench:", errors.Join(err, errors.New("see -help")))
		os.Exit(2)
	}
	if err := run(o, chosen); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func names(list []benchmark) string {
	var all []string
	for _, b := range list {
		all = append(all, b.name)
	}
	return strings.Join(all, " ")
}

func choose(args []string) ([]benchmark, error) {
	if len(args) == 0 {
		return budgets, nil
	}
	var chosen []benchmark
	all := slices.Concat(budgets, surveys)
	for _, name := range args {
		i := slices.IndexFunc(all, func(b benchmark) bool { return b.name == name })
		if i < 0 {
			return nil, fmt.Errorf("%q is none of: %s", name, names(all))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func run(o options, chosen []benchmark) error {
	if runtime.GOOS != "linux" {
		return errors.New("the measurements read /proc, so they need Linux")
	}
	b := &bench{options: o, report: report{out: os.Stdout}}
	defer b.clean()
	if err := attempt(b.prepare); err != nil {
		return err
	}
	for _, one := range chosen {
		fmt.Printf("\n%s\n", one.name)
		if err := attempt(func() { one.run(b) }); err != nil {
			b.fail(err)
		}
	}
	return b.conclude()
}

// failure carries an error out of a benchmark, as testing.T.Fatal does.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func expect(holds bool, format string, args ...any) {
	if !holds {
		check(fmt.Errorf(format, args...))
	}
}

func attempt(work func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}
