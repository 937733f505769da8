package flow

import (
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
)

// builtinMethod does what the languages' own strings, lists and records do.
func (m *Machine) builtinMethod(receiver Value, c *Call) (Value, bool) {
	switch r := receiver.(type) {
	case string:
		return editText(r, c.Name, c.Args)
	case *List:
		return m.listMethod(r, c)
	case *Function:
		return r, c.Name == "bind"
	case *Object:
		if r.Class == nil && r.fields[c.Name] == nil && (c.Name == "items" || c.Name == "values" || c.Name == "keys") {
			return view(r, c.Name), true
		}
	}
	return nil, false
}

func view(v Value, name string) *List {
	list := &List{entries(v)}
	if column := slices.Index([]string{"keys", "values"}, name); column >= 0 {
		for i, entry := range list.Items {
			list.Items[i] = Items(entry)[column]
		}
	}
	return list
}

func editText(text, edit string, args []Value) (Value, bool) {
	first := ""
	if len(args) > 0 {
		first = Text(args[0])
	}
	switch edit {
	case "to_string", "to_owned", "as_str", "into", "clone", "toString", "trim", "String":
		return text, true
	case "lower", "toLowerCase", "ToLower":
		return strings.ToLower(text), true
	case "upper", "toUpperCase", "ToUpper":
		return strings.ToUpper(text), true
	case "rstrip", "TrimRight":
		return strings.TrimRight(text, first), true
	case "lstrip", "TrimLeft":
		return strings.TrimLeft(text, first), true
	case "strip", "Trim":
		return strings.Trim(text, first), true
	case "removesuffix", "TrimSuffix":
		return strings.TrimSuffix(text, first), true
	case "removeprefix", "TrimPrefix":
		return strings.TrimPrefix(text, first), true
	}
	return nil, false
}

func (m *Machine) listMethod(list *List, c *Call) (Value, bool) {
	switch c.Name {
	case "append", "push":
		list.Items = limited(append(list.Items, c.Args...))
	case "insert":
		list.Items = limited(append(list.Items, c.Arg(1)))
	case "extend":
		list.Items = limited(append(list.Items, Items(c.Arg(0))...))
	case "concat":
		return concat(append([]Value{list}, c.Args...)), true
	case "forEach", "map":
		results := &List{}
		for _, item := range list.Items {
			results.Items = append(results.Items, m.Callback(c.Arg(0), c, item))
		}
		return results, true
	case "filter", "iter", "into_iter", "sort":
	default:
		return nil, false
	}
	return list, true
}

// builtinFunction does what the standard libraries do with paths and lists.
func (m *Machine) builtinFunction(f *Foreign, c *Call) (Value, bool) {
	owner := ""
	if of := AsForeign(f.Of); of != nil {
		owner = of.Name
	}
	switch {
	case f.Is("", "append") && f.Of == nil:
		return concat([]Value{c.Arg(0), &List{c.Rest(1)}}), true
	case f.Is("slices", "Concat"):
		return concat(c.Args), true
	case f.Is("slices", "Clone", "Clip") && len(c.Args) == 1, f.Is("", "Ok", "Some", "string", "str", "String", "list", "tuple", "sorted") && len(c.Args) == 1 && f.Of == nil, owner == "Object" && f.Name == "freeze" && len(c.Args) == 1:
		return c.Args[0], true
	case f.Is("", "new") && f.Of == nil && len(c.Args) == 1:
		if class, ok := c.Args[0].(*Class); ok {
			return m.construct(class, &Call{Node: c.Node, File: c.File}), true
		}
	case owner == "Object" && f.Is("", "entries", "values", "keys"):
		return view(c.Arg(0), f.Name), true
	case f.Is("path", "Join", "join"), f.Is("node:path", "join"), f.Is("net/url", "JoinPath"), f.Is("url-join", "default"):
		parts := make([]string, len(c.Args))
		for i, arg := range c.Args {
			parts[i] = Text(arg)
		}
		return path.Join(parts...), true
	case f.Module == "strings":
		if text, ok := c.Arg(0).(string); ok {
			return editText(text, f.Name, c.Rest(1))
		}
	case f.Is("importlib", "import_module"):
		return m.Load(c.File, Text(c.Arg(0))), true
	case owner == "config" && f.Name == "get" && m.setting(Text(c.Arg(0))) != nil:
		return m.setting(Text(c.Arg(0))), true
	case f.Is("", "getenv", "get", "env", "config", "Field"): // a setting, taken at its default
		value := Text(c.Arg(1, "default"))
		if f.Name == "Field" {
			value = Text(c.Arg(0, "default"))
		}
		return value, strings.HasPrefix(value, "/")
	}
	return nil, false
}

// setting is the first path that a file of settings gives to a name in capitals, as config["NAME"] would find it.
func (m *Machine) setting(name string) Value {
	if m.settings == nil {
		m.settings = map[string]Value{}
		for _, file := range m.All() {
			if !strings.Contains(file, "config") && !strings.Contains(file, "settings") {
				continue
			}
			for _, statement := range m.Sketch(file) {
				statement.Walk(func(n *facts.Node) bool {
					if n.Op == facts.Declare && strings.HasPrefix(n.X.Literal(), "/") && strings.ToUpper(n.Text) == n.Text && m.settings[n.Text] == nil {
						m.settings[n.Text] = n.X.Text
					}
					return n.Op == facts.Struct
				})
			}
		}
	}
	return m.settings[name]
}
