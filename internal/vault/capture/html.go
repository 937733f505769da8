package capture

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Markdown repeats a list's indent on each line and a table's columns in each
// row, so past these a small page would become gigabytes.
const (
	maxNesting = 40
	maxCells   = 1_000_000
)

// fromHTML converts a page's article, without the site around it. url makes
// its relative links absolute.
func fromHTML(content []byte, url string) (document, error) {
	if !utf8.Valid(content) {
		encoding, _, _ := charset.DetermineEncoding(content, "")
		var err error
		if content, err = encoding.NewDecoder().Bytes(content); err != nil {
			return document{}, err
		}
	}
	page, err := html.Parse(strings.NewReader(markdown.Decode(content)))
	if err != nil {
		return document{}, err
	}
	doc := document{kind: "article"}
	main, articles := page, []*html.Node(nil)
	for node := range page.Descendants() {
		switch name := dom.NodeName(node); {
		case name == "title" && node.Namespace == "":
			doc.title = cmp.Or(doc.title, dom.CollectText(node))
		case name == "meta" && strings.EqualFold(dom.GetAttributeOr(node, "name", ""), "author"):
			doc.author = dom.GetAttributeOr(node, "content", "")
		case name == "article":
			articles = append(articles, node)
		case name == "main" || dom.GetAttributeOr(node, "role", "") == "main":
			main = node
		}
	}
	if len(articles) == 1 && 2*len(dom.CollectText(articles[0])) > len(dom.CollectText(main)) {
		main = articles[0]
	}
	for _, node := range slices.Collect(main.Descendants()) {
		name := dom.NodeName(node)
		chrome := main == page && (name == "header" || name == "footer") && dom.NodeName(node.Parent) == "body"
		if chrome || name == "nav" || name == "button" || name == "svg" || strings.HasPrefix(dom.GetAttributeOr(node, "src", ""), "data:") {
			dom.RemoveNode(node)
		}
	}
	if err := new(layout).measure(main, 0); err != nil {
		return doc, err
	}
	tables := table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal))
	plugins := converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), tables)
	body, err := converter.NewConverter(plugins).ConvertNode(main, converter.WithDomain(url))
	doc.body = string(body)
	return doc, err
}

// layout counts the cells that a page's tables will have.
type layout struct{ cells int }

func (l *layout) measure(node *html.Node, nesting int) error {
	switch dom.NodeName(node) {
	case "blockquote", "ul", "ol":
		nesting++
	case "table":
		l.cells += cellsOf(node)
	}
	switch {
	case nesting > maxNesting:
		return fmt.Errorf("its lists and quotations nest deeper than the limit of %d", maxNesting)
	case l.cells > maxCells:
		return fmt.Errorf("its tables have more than the limit of %d cells", maxCells)
	}
	for child := range node.ChildNodes() {
		if err := l.measure(child, nesting); err != nil {
			return err
		}
	}
	return nil
}

// cellsOf is the size of a table once its spans and short rows are filled up.
func cellsOf(table *html.Node) int {
	var rows, height, width, widest, spanned int
	for node := range table.Descendants() {
		span := func(name string) int {
			n, _ := strconv.Atoi(dom.GetAttributeOr(node, name, ""))
			return min(max(n, 1), maxCells+1)
		}
		switch dom.NodeName(node) {
		case "tr":
			rows, width = rows+1, 0
		case "td", "th":
			width, spanned = width+span("colspan"), spanned+span("colspan")*span("rowspan")
			widest, height = max(widest, width), max(height, rows-1+span("rowspan"))
		}
		if spanned > maxCells {
			break
		}
	}
	return max(spanned, max(rows, height)*widest)
}
