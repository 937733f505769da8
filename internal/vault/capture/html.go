package capture

import (
	"cmp"
	"slices"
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
	plugins := converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), table.NewTablePlugin())
	body, err := converter.NewConverter(plugins).ConvertNode(main, converter.WithDomain(url))
	doc.body = string(body)
	return doc, err
}
