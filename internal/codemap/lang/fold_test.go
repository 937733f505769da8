package lang

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

// A program is some of the frames, each with a number for NAME and some of the lines for BODY.
type program struct {
	file          string
	frames, lines []string
}

var scriptFrames = []string{
	"/** Does NAME. */\nexport function fNAME(a: string, { b }: { b: number }): Promise<{ c: 1 }> {\nBODY\n}",
	"export const gNAME = async (a) => {\nBODY\n}",
	"const hNAME = a => {\nBODY\n};",
	"export class CNAME {\n  // Gets.\n  @Get(':id') m(@User() u: U) {\nBODY\n}\n  set x(v) {\nBODY\n}\n}",
	"function mountNAME(app) {\n  app.get('/a', auth, function (req, res) {\nBODY\n})\n  try { x() } catch (e) { let y }\n}",
	"import d, {\n  e, // it's\n} from \"d\";\nimport type {\n  F\n} from 'f'; import * as g from 'g'\nexport { h } from 'h'\nconst i = require('i')",
	"describe('NAME }', () => {\nBODY\n})",
	"import { a as aNAME } from './aNAME'\nexport interface INAME { a: '}' }\nconst lazyNAME = () => { const m = import('./mNAME'); return m }",
}

var scriptLines = []string{
	`x = /[}/"']\/{/g.test(y)`, `x = a / b / c, y = (a) / 2`, `x = s.split(/\(/)`, `if (x) return /'/`, `if (x) /'/.test(y); if (x) /'/.test(y)`, `x = y! / 2; z = '/'`, `x = i++ / 2 + "/"`,
	"x = `}\n${ { a: `{${b}` }.a }\\`\\${\nfunction fake() {`", "x = `\\\\${'`'}`", `x = "\"}" + '\'{' + "\\"`, "x = 'a\\\n}'",
	"// } don't", "/* {\n ` */", "x = a /* c */ / 2", "x = a < b && c > d, y = 1<<n", "x = f<T>(y), z = a.in / 2",
	"if (req.method === 'POST') { x = 'é' }", "switch (x) { case f(y): { break } }",
}

var programs = []program{
	{"a.ts", scriptFrames, append([]string{"x = <T>y"}, scriptLines...)},
	{"a.tsx", append([]string{"export const VNAME = () => <p>it's {x}</p>"}, scriptFrames...), append([]string{
		`x = <p title="a\" b='}'>Don't {"}"} (see http://x/* "</p>`, "x = <><a {...b} c={<d/>} /* > */ />{/* } */}{y.map(z => <i>`</i>)}</>",
		"x = <T,>(y: T) => y", "x = <List<T> a='>' />", "x = y ? <a>:)</a> : <b\n// it's\n/>",
	}, scriptLines...)},
	{"a.py", []string{
		"def fNAME(a, b={1: ')'}):  # why\n        \"\"\"Does NAME.\"\"\"\nBODY\n# trailing",
		"class CNAME(Base):\n    x = Column('a')\n    @app.get('/a')\n    async def m(\n        self,\n    ) -> None:\nBODY",
		"if x:\n    def gNAME():\nBODY\nfrom ..aNAME.b import (b,\n c)\nfrom . import d\nfrom __future__ import e",
		"def kNAME():\n    from .mNAME import(x)\n    return x",
		"def hNAME():\n    import mNAME\n    def inner():\nBODY\n    return inner",
	}, []string{
		"x = \"\"\"\ndef fake():\n    ' \\\"\"\"\n\"\"\"", `x = r'\'(' + "#" + '''"'''`, "x = [\n1,  # ]\n]", "x = 1 + \\\n2", "# it's (\n", `x = f"{y['a']}{{"`,
		"if request.method == 'POST': x = 'é'", "def local(): pass", `assert x, "no docstring"`,
	}},
	{"a.rs", []string{
		"/// Does NAME.\npub fn fNAME<'a>(a: &'a str) -> &'static str {\nBODY\n}",
		"impl<'a> SNAME<'a> {\n    #[inline]\n    fn m(&self) {\nBODY\n}\n}",
		"use crate::aNAME::{b, c};\npub struct TNAME { a: u8 }\nfn routesNAME() { Router::new().route(\"/a\", get(h)) }",
		"#[cfg(test)]\nmod testsNAME {\n    fn t() {\nBODY\n}\n}",
	}, []string{
		`let x = r#"}" \"#;`, `let x = br"\";`, `let x = ['}', '\'', '"', 'é', '\\', b'{', '\u{7d}'];`, "'again: loop { break 'again; }",
		"let x = \"\n}\\\"\";", "/* /* } */ \" */", "// }'", "let x: &'a [u8] = y;", `println!("{}}}", a / b);`,
	}},
	{"A.java", []string{
		"/** Does NAME. */\n@RequestMapping({\"/a\", \"/b\"})\npublic class CNAME {\n  @GetMapping(\"/c\") public List<A> m(@Valid B b) throws E {\nBODY\n}\n  static {\nBODY\n}\n}",
		"record RNAME(int a) {\n  enum E { A(1) { }, B; void m(int a) {\nBODY\n} }\n  static final String P = (\"/a\" + Q);\n}",
		"import static a.b.CNAME.*;\nimport a.b.DNAME;\ninterface INAME { default void m() {\nBODY\n} }",
	}, []string{
		"x = \"\"\"\n  } \" \\\"\"\"\n  \"\"\";", `x = '}' + '\'' + "\"{" + '"';`, "// } it's", "/* { \" */", "x = new Runnable() { public void run() { } };",
		"for (int i = 0; i < n; i++) { x = a / b; }", "class Local { }", "x = y -> { return Other.class; };",
	}},
}

func (p program) draw(t *rapid.T) string {
	end := ";"
	if p.file == "a.py" {
		end = ""
	}
	var source strings.Builder
	for i, frame := range rapid.SliceOfN(rapid.SampledFrom(p.frames), 1, 4).Draw(t, "frames") {
		// The last line makes the body too long for a helper.
		lines := append(rapid.SliceOfN(rapid.SampledFrom(p.lines), 0, 6).Draw(t, "lines"), "hidden = "+strings.Repeat("1 + ", shortHelper/4)+"1")
		body := "        " + strings.Join(lines, end+"\n        ") + end
		source.WriteString(strings.NewReplacer("NAME", fmt.Sprint(i), "BODY", body).Replace(frame) + "\n")
	}
	return strings.ReplaceAll(source.String(), "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
}

func checkAgainstWhole(t *rapid.T, file, source string, shipped bool) *facts.File {
	depth := map[bool]Depth{true: Sketch}[shipped]
	whole := *For(file)
	whole.dialect = nil
	got, gotSketch := For(file).Extract(file, source, depth)
	want, wantSketch := whole.Extract(file, source, depth)
	if !reflect.DeepEqual(got, want) || !slices.Equal(facts.EncodeSketch(gotSketch), facts.EncodeSketch(wantSketch)) {
		t.Fatalf("%s\nfolded: %+v %q\nwhole:  %+v %q", source, got, facts.EncodeSketch(gotSketch), want, facts.EncodeSketch(wantSketch))
	}
	return got
}

func TestFoldsHideBodiesAndChangeNothing(t *testing.T) {
	if !syntax.Available {
		t.Skip("skipped: needs cgo")
	}
	for _, p := range programs {
		t.Run(p.file, func(t *testing.T) {
			property.Check(t, func(t *rapid.T) {
				source, shipped, l := p.draw(t), rapid.Bool().Draw(t, "shipped"), For(p.file)
				if found := checkAgainstWhole(t, p.file, source, shipped); found.Problem != "" {
					t.Fatalf("%s in:\n%s", found.Problem, source)
				}
				r := l.newReader(p.file, source, shipped)
				err := syntax.Parse(l.grammar, source, r.folds(l.dialect), func(tree *syntax.Tree) {
					l.readTree(r, tree.Root())
					for name := range tree.Root().Descendants("identifier") {
						if name.Text() == "hidden" {
							t.Fatalf("line %d was parsed in:\n%s", name.Line(), source)
						}
					}
				})
				if err != nil {
					t.Fatal(err)
				}
			})
		})
	}
}

// A file that is being written is read, and named as a problem, as if there were no folds.
func TestFoldsOfAFileCutShort(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		p := rapid.SampledFrom(programs).Draw(t, "language")
		source := p.draw(t)
		source = source[:rapid.IntRange(0, len(source)).Draw(t, "length")]
		if p.file == "a.py" { // its bodies need no closing, so a cut may well be folded away
			For(p.file).Extract(p.file, source, Sketch)
		} else {
			checkAgainstWhole(t, p.file, source, true)
		}
	})
}

func TestMistakenFoldsAreUndone(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		checkAgainstWhole(t, "a.ts", rapid.SampledFrom([]string{
			"export class A extends mix(B) { let = 1; m() {} }", // no function
			"function a() {}\n/{/.test(b)\nexport const c = 'x'\nfunction d() {}\n/}/.test(b)",
			"function a() {}\n/'a'/.test(b)\nexport const c = 1",
		}).Draw(t, "source"), rapid.Bool().Draw(t, "shipped"))
	})
}
