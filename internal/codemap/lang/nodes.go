package lang

import (
	"slices"
	"strconv"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

func name(text string) *node { return &node{Op: facts.Name, Text: text} }

func member(x *node, text string) *node { return &node{Op: facts.Member, X: x, Text: text} }

func load(spec string) *node { return &node{Op: facts.Load, Text: redact.String(spec)} }

func declare(text string, x *node) *node {
	return &node{Op: facts.Declare, Text: text, X: unlessSecret(text, x)}
}

func pair(key string, x *node) *node {
	if literal(key) == nil {
		return nil
	}
	return &node{Op: facts.Pair, Text: key, X: unlessSecret(key, x)}
}

func assign(target, x *node) *node {
	return &node{Op: facts.Assign, Args: []*node{target}, X: unlessSecret(target.Last(), x)}
}

func group(op facts.Op, args ...*node) *node { return &node{Op: op, Args: args} }

func wrap(op facts.Op, x *node) *node { return &node{Op: op, X: x} }

func block(condition *node, body []*node) *node {
	if len(body) == 0 {
		return nil
	}
	return &node{Op: facts.When, X: condition, Body: body}
}

// ifVerb keeps a body from running unless subject is, or is not, one of the
// values, if those are HTTP methods: a loop over a table of routes branches so.
func ifVerb(subject *node, equal bool, values, body []*node) []*node {
	verbs := slices.DeleteFunc(slices.Clone(facts.Verbs), func(verb string) bool {
		return equal != slices.ContainsFunc(values, func(v *node) bool {
			return strings.EqualFold(v.Literal(), verb) || strings.EqualFold(v.Last(), "Method"+verb)
		})
	})
	if len(verbs) == 0 || len(verbs) == len(facts.Verbs) || len(body) == 0 {
		return body
	}
	return []*node{{Op: facts.When, X: subject, Verbs: strings.Join(verbs, " "), Body: body}}
}

// unpack is a pattern that binds the items of a list in turn.
func unpack(parts ...*node) *node {
	pattern := &node{Op: facts.Declare}
	for i, part := range parts {
		pattern.Args = append(pattern.Args, &node{Op: facts.Pair, Text: strconv.Itoa(i), X: part})
	}
	return pattern
}

// literal is a string that could be a path, a part of one or a name; else nil.
func literal(text string) *node {
	words := text
	if verb, rest, ok := strings.Cut(text, " "); ok && (slices.Contains(facts.Verbs, verb) || verb == "" && (rest == "" || rest[0] == '/')) { // "GET /path", or a part of it
		words = strings.TrimLeft(rest, " ")
	}
	if len(text) > maxLiteral || strings.ContainsAny(words, " \t\n") || redact.String(text) != text {
		return nil
	}
	return &node{Op: facts.String, Text: text}
}

// prose is a string that describes an endpoint.
func prose(text string) *node {
	return &node{Op: facts.String, Text: summary(unquote(text))}
}

// unlessSecret drops a string that its name shows to be a secret.
func unlessSecret(key string, x *node) *node {
	if x.Is(facts.Either) || x.Is(facts.Call) { // a default for a setting
		for i, arg := range x.Args {
			if i > 0 {
				x.Args[i] = unlessSecret(key, arg)
			}
		}
	}
	if text := x.Literal(); text != "" && text[0] != '/' {
		if line := key + ` = "` + text + `"`; redact.String(line) != line {
			return nil
		}
	}
	return x
}

// formatted joins the text of a format string with the values of its placeholders.
func formatted(format string, placeholder func(rest string) (length int), values []*node) *node {
	joined, start := group(facts.Concat), 0
	for i := 0; i < len(format); i++ {
		length := placeholder(format[i:])
		if length == 0 {
			continue
		}
		var value *node
		if len(values) > 0 {
			value, values = values[0], values[1:]
		}
		joined.Args = append(joined.Args, literal(format[start:i]), value)
		start, i = i+length, i+length-1
	}
	joined.Args = append(joined.Args, literal(format[start:]))
	return joined
}

func percentVerb(rest string) int {
	if len(rest) > 1 && rest[0] == '%' {
		return 2
	}
	return 0
}

// each lowers the children of n, keeping a place for those that give nil.
func each(n syntax.Node, lower func(syntax.Node) *node) []*node {
	var nodes []*node
	for child := range n.Children() {
		if !child.IsComment() {
			nodes = append(nodes, lower(child))
		}
	}
	return nodes
}

func add(nodes []*node, n *node) []*node {
	if n == nil {
		return nodes
	}
	return append(nodes, n)
}
