package models

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// Tables replays the statements of each database, in the order of their
// files' numbers. A folder of migrations is taken for one database.
func Tables(files []string, sketch func(file string) []*facts.Node) (found []Model) {
	databases := map[string][]string{}
	for _, file := range files {
		name := strings.ToLower(path.Base(file))
		undoes := strings.HasSuffix(name, "down.sql") || strings.Contains(name, ".undo.") || strings.Contains(name, "rollback") || len(name) > 1 && name[0] == 'u' && isDigit(name[1])
		if !undoes && !strings.Contains("/"+file, "/dev/") && !strings.Contains("/"+file, "/docs/") {
			databases[databaseOf(file)] = append(databases[databaseOf(file)], file)
		}
	}
	schemas := map[string]schema{}
	for database, files := range databases {
		schemas[database] = schema{}
		slices.SortFunc(files, func(a, b string) int { return compareNumbered(undashed(a), undashed(b)) })
		for _, file := range files {
			for _, n := range sketch(file) {
				if n.Is(facts.Schema) {
					schemas[database].apply(n, file)
				}
			}
		}
	}
	for _, database := range slices.Sorted(maps.Keys(schemas)) {
		tables := schemas[database]
		for _, name := range slices.Sorted(maps.Keys(tables)) {
			if tables[name] == nil || goneInOtherDialect(schemas, database, name) {
				continue
			}
			table := *tables[name]
			if i := slices.IndexFunc(found, func(other Model) bool { return sameTable(other, table) }); i < 0 {
				found = append(found, table)
			} else if len(table.Fields) > len(found[i].Fields) {
				found[i] = table
			}
		}
	}
	return found
}

// goneInOtherDialect reports whether the same migrations for another database
// system end without a table. One version may drop it by a name that is computed.
func goneInOtherDialect(schemas map[string]schema, database, name string) bool {
	for other, tables := range schemas {
		if table, had := tables[name]; had && table == nil && path.Dir(other) == path.Dir(database) && isDialect(other) && isDialect(database) {
			return true
		}
	}
	return false
}

func isDialect(folder string) bool {
	return lex.Contains(path.Base(folder), "sql", "postgres", "maria", "oracle", "cockroach")
}

// sameTable tells one table written for two SQL dialects from two databases' tables of one name.
func sameTable(a, b Model) bool {
	if !strings.EqualFold(a.Name, b.Name) {
		return false
	}
	shared := 0
	for _, field := range a.Fields {
		if slices.ContainsFunc(b.Fields, func(other Field) bool { return strings.EqualFold(field.Name, other.Name) }) {
			shared++
		}
	}
	return 2*shared >= min(len(a.Fields), len(b.Fields))
}

// databaseOf is a file's folder, above any that is named for one migration.
func databaseOf(file string) string {
	dir := path.Dir(file)
	for name := path.Base(dir); isDigit(name[0]) || len(name) > 1 && name[0]|0x20 == 'v' && isDigit(name[1]); name = path.Base(dir) {
		dir = path.Dir(dir)
	}
	return dir
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// undashed lets 2017-09-23-1824 be compared with 20170804200817.
func undashed(file string) string { return strings.ReplaceAll(file, "-", "") }

// compareNumbered orders V2 before V10.
func compareNumbered(a, b string) int {
	const timestampDigits = 8
	digits := func(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789")) }
	for a != "" && b != "" {
		i, j := digits(a), digits(b)
		if i == 0 || j == 0 {
			i, j = 1, 1
		}
		if i >= timestampDigits && j >= timestampDigits { // dates compare digit by digit, whatever their precision
			if order := cmp.Compare(a[:i], b[:j]); order != 0 {
				return order
			}
		}
		x, y := strings.TrimLeft(a[:i], "0"), strings.TrimLeft(b[:j], "0")
		if order := cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y)); order != 0 {
			return order
		}
		a, b = a[i:], b[j:]
	}
	return cmp.Compare(a, b)
}

// schema holds tables by their names in lower case, and nil for one that is gone.
type schema map[string]*Model

func (s schema) apply(n *facts.Node, file string) {
	key := strings.ToLower(n.Text)
	if n.Doc == "create" && s[key] == nil {
		s[key] = &Model{Name: n.Text, Table: n.Text, ORM: "SQL", File: file, Line: n.Line}
	}
	table := s[key]
	if table == nil {
		return
	}
	switch n.Doc {
	case "drop":
		s[key] = nil
	case "rename":
		s[key] = nil
		table.Name, table.Table = n.X.Text, n.X.Text
		if table.Name != "" {
			s[strings.ToLower(table.Name)] = table
		}
	case "create", "add":
		for _, column := range n.Body {
			addColumn(table, column)
		}
	default:
		old := n.Body[0].Text
		for i := range table.Fields {
			if strings.EqualFold(table.Fields[i].Name, old) {
				table.Fields[i].Name = n.X.Last()
			}
		}
		for i := range table.Relations {
			if strings.EqualFold(table.Relations[i].Name, old) {
				table.Relations[i].Name = n.X.Last()
			}
		}
		table.Fields = slices.DeleteFunc(table.Fields, func(f Field) bool { return f.Name == "" })
		table.Relations = slices.DeleteFunc(table.Relations, func(r Relation) bool { return r.Name == "" })
	}
}

func addColumn(table *Model, column *facts.Node) {
	primary := column.Tag("primary") != nil
	if column.Type != nil {
		table.addField(Field{column.Text, column.Type.Text, primary})
	} else if i := slices.IndexFunc(table.Fields, func(f Field) bool { return strings.EqualFold(f.Name, column.Text) }); i >= 0 && primary {
		table.Fields[i].Primary = true
	}
	table.addRelation(Relation{Name: column.Text, Target: column.X.Last()})
}
