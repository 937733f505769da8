package methodology

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/brain/checkout"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
)

const maxStatement = 320

type forms struct {
	link, unfilled, item, date, ordinal *regexp.Regexp
	epic, story, storyKey, phase        *regexp.Regexp
	route, question, count              *regexp.Regexp
}

var patterns = sync.OnceValue(func() forms {
	re := regexp.MustCompile
	return forms{
		link:     re(`!?\[([^\[\]]*)\]\([^()]*\)|<!--.*?-->`),
		unfilled: re(`^(?i:none|n/a|tbd|todo|-)( yet| currently)?\.?$|^TBD\b|^\[[^\]]*\]\.?$|\{\{.*\}\}|\[(e\.g\.|[A-Z_0-9]{8,}\]|FEATURE|Brief |specific |Name\])`),
		item:     re(`^(?:[-*+]|\d+\.) +(?:\[([ xX])\] +)?(.*)`),
		date:     re(`\d{4}-\d\d-\d\d`),
		ordinal:  re(`^(?i:decision )?[A-Z]?-?\d+[.:)] +|^(?i:decision): `),
		epic:     re(`(?m)^\s*#+ *Epic (\d+[a-z]?)\s*[:.\-–—]? +(.+)`),
		story:    re(`^Story (\d+[a-z]?)[.-](\d+[a-z]?)\s*[:.\-–—]? +(.+)`),
		storyKey: re(`^(\d+[a-z]?)[-.](\d+[a-z]?)[-.](.+)`),
		phase:    re(`^\W*Phase (\d+(?:\.\d+)?)\s*[:\-–—] *(.+)`),
		route:    re("(?m)^(?:#+|[-*])? *[`*]*(GET|POST|PUT|PATCH|DELETE)[`*]* +`?(/[^\\s`*?]*)"),
		count:    re(`^(\d{1,3})/(\d{1,3})$|\((\d{1,3})/(\d{1,3}) plan`),
		question: re(`\[NEEDS CLARIFICATION: *([^\]]+)\]`),
	}
})

// clean makes plain text of a line of Markdown, and "" of what a template left unfilled.
func clean(inline string) string {
	text := strings.ReplaceAll(patterns().link.ReplaceAllString(inline, "$1"), "**", "")
	if text = markdown.OneLine(text); len(text) > 2 && text[0] == '*' && text[len(text)-1] == '*' {
		text = text[1 : len(text)-1]
	}
	if patterns().unfilled.MatchString(text) {
		return ""
	}
	text = redact.String(text)
	if len(text) > maxStatement { // end with a sentence, where one ends in time
		if end := strings.LastIndex(text[:maxStatement], ". "); end > 60 {
			return text[:end+1]
		}
	}
	return markdown.Clip(text, maxStatement)
}

// page is a Markdown text, or a section of one.
type page struct {
	heading string
	text    string
}

func load(folder *checkout.Folder, file string) page {
	p := page{text: folder.Text(file)}
	if sections := markdown.Sections(p.text); len(sections) > 0 && sections[0].Level == 1 {
		p.heading, p.text = sections[0].Title, p.text[sections[0].Body:]
	}
	return p
}

// title is the heading without a label such as "Feature Specification:".
func (p page) title() string {
	_, rest, _ := strings.Cut(strings.Replace(p.heading, "：", ": ", 1), ": ")
	return clean(cmp.Or(rest, p.heading))
}

// all lists the sections at every depth.
func (p page) all() (pages []page) {
	for _, s := range markdown.Sections(p.text) {
		pages = append(pages, page{s.Title, p.text[s.Body:s.End]})
	}
	return pages
}

// children lists the sections that lie in no other.
func (p page) children() (pages []page) {
	end := 0
	for _, s := range markdown.Sections(p.text) {
		if s.Start >= end {
			pages, end = append(pages, page{s.Title, p.text[s.Body:s.End]}), s.End
		}
	}
	return pages
}

// section is the first whose heading starts with one of the titles, by their order.
func (p page) section(titles ...string) page {
	all := p.all()
	for _, title := range titles {
		if i := slices.IndexFunc(all, func(s page) bool { return strings.HasPrefix(markdown.Slug(s.heading), markdown.Slug(title)) }); i >= 0 {
			return all[i]
		}
	}
	return page{}
}

func (p page) prose() (lines []string) {
	for line := range markdown.Lines(p.text) {
		if line.Kind == markdown.Prose {
			lines = append(lines, line.Text)
		}
	}
	return lines
}

// lead is the first paragraph before any subsection.
func (p page) lead() string {
	var paragraph []string
	for _, line := range p.prose() {
		line = strings.TrimSpace(line)
		level, _ := markdown.Heading(line)
		isField := strings.HasPrefix(line, "**") && (strings.Contains(line, ":**") || strings.Contains(line, "**:"))
		if line != "" && level == 0 && !isField && !strings.ContainsRune("|<>", rune(line[0])) && !strings.HasPrefix(line, "---") && !patterns().item.MatchString(line) {
			paragraph = append(paragraph, line)
		} else if level > 0 || len(paragraph) > 0 || patterns().item.MatchString(line) {
			break
		}
	}
	return statement(strings.Join(paragraph, " "))
}

// statement is clean, without a last sentence that only announces a list.
func statement(inline string) string {
	text, announces := strings.CutSuffix(clean(inline), ":")
	if end := strings.LastIndex(text, ". "); announces && (end >= 0 || strings.Count(text, " ") < 7) {
		return text[:end+1]
	}
	return text
}

// gist is the lead if that ends a sentence, and else goes on with the points.
func (p page) gist() string {
	lead := p.lead()
	if strings.HasSuffix(lead, ".") {
		return lead
	}
	var points []string
	for _, item := range p.items() {
		points = append(points, strings.TrimRight(item.Text, ".:"))
	}
	return clean(strings.Trim(lead+": "+strings.Join(points, "; "), ": "))
}

// field is the value of the first line such as "**Goal**: value".
func (p page) field(names ...string) string {
	for _, line := range p.prose() {
		name, value, _ := strings.Cut(strings.ReplaceAll(line, "**", ""), ":")
		if slices.ContainsFunc(names, func(wanted string) bool { return strings.EqualFold(wanted, strings.TrimLeft(name, "-*#> ")) }) {
			return statement(value)
		}
	}
	return ""
}

// items lists the outermost list items, with their wrapped lines.
func (p page) items() (items []Item) {
	open := false
	for _, line := range p.prose() {
		switch match, rest := patterns().item.FindStringSubmatch(line), strings.TrimSpace(line); {
		case match != nil:
			items, open = append(items, Item{Text: match[2], Status: map[string]Status{" ": Planned, "x": Completed, "X": Completed}[match[1]]}), true
		case open && rest != "" && line[0] == ' ' && !patterns().item.MatchString(rest):
			items[len(items)-1].Text += " " + rest
		default:
			open = false
		}
	}
	for i := range items {
		items[i].Text = clean(items[i].Text)
	}
	return slices.DeleteFunc(items, func(item Item) bool { return item.Text == "" })
}

// rows lists the cells of the tables' bodies, at least width of them a row.
func (p page) rows(width int) (rows [][]string) {
	inBody := false
	for _, line := range p.prose() {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "|") || !inBody {
			inBody = strings.HasPrefix(line, "|") && strings.Trim(line, "|-: ") == ""
			continue
		}
		cells := markdown.Cells(strings.ReplaceAll(line, `\|`, "/"))
		for i := range cells {
			cells[i] = clean(cells[i])
		}
		if cells[0] != "" {
			rows = append(rows, append(cells, make([]string, max(0, width-len(cells)))...))
		}
	}
	return rows
}

func dateIn(text string) string { return patterns().date.FindString(text) }

// spelled makes a title of a folder's name.
func spelled(slug string) string {
	return clean(markdown.Capital(strings.NewReplacer("-", " ", "_", " ").Replace(slug)))
}

// number drops the zeros before a number, so that 07 and 7 are one.
func number(text string) string {
	for len(text) > 1 && text[0] == '0' && text[1] != '.' {
		text = text[1:]
	}
	return text
}

func byNumber(a, b Unit) int {
	whole := func(u Unit) int { return len(u.Number) - len(strings.TrimLeft(u.Number, "0123456789")) }
	return cmp.Or(cmp.Compare(whole(a), whole(b)), cmp.Compare(a.Number, b.Number))
}

func withTasks(folder *checkout.Folder, u Unit, file string) Unit {
	return counted(u, tasks.Parse(file, folder.Text(file)))
}
