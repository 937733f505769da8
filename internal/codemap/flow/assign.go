package flow

import (
	"strconv"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
)

// unpack binds a declaration's name, or the names in its pattern.
func (m *Machine) unpack(pattern *facts.Node, v Value, s *scope) {
	if pattern == nil {
		return
	}
	if pattern.Text != "" {
		s.bind(pattern.Text, v)
	}
	for _, part := range pattern.Args {
		var item Value
		if list, ok := v.(*List); !ok {
			item = m.Member(v, part.Text)
		} else if i, err := strconv.Atoi(part.Text); err == nil && i < len(list.Items) {
			item = list.Items[i]
		}
		m.unpack(part.X, item, s)
	}
}

func (m *Machine) assign(target *facts.Node, v Value, s *scope) Value {
	switch {
	case target.Is(facts.Name):
		b := s.find(target.Text)
		if b == nil {
			s.bind(target.Text, v)
		} else if old := m.force(b); known(v) || !known(old) {
			b.value = m.replace(old, v)
		}
	case target.Is(facts.Member):
		switch owner := m.eval(target.X, s).(type) {
		case *Object:
			if old := owner.fields[target.Text]; known(v) || !known(old) {
				owner.set(target.Text, m.replace(old, v))
			}
		case *Module:
			owner.scope.bind(target.Text, v)
		}
	case target.Is(facts.Index):
		if owner, ok := m.eval(target.X, s).(*Object); ok {
			owner.set(Text(m.eval(target.Arg(0), s)), v)
		}
	}
	return v
}

// replace hands the routes of a router that was only assumed to the real one.
func (m *Machine) replace(old, v Value) Value {
	if assumed, ok := old.(*Router); ok && assumed.assumed {
		if actual, ok := v.(*Router); ok && !actual.within(assumed, 0) {
			m.Mount(actual, assumed, "", nil)
		}
	}
	return v
}
