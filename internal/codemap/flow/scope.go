package flow

import "github.com/brainsyncd/brainsyncd/internal/codemap/facts"

type scope struct {
	names  map[string]*binding
	parent *scope
	class  *Class // set in a class's body
	module *Module
	file   string
	frame  *frame
}

// binding is a name's value. At the top of a module it is worked out when first asked for.
type binding struct {
	value     Value
	node      *facts.Node
	scope     *scope
	state     int
	parameter bool
}

const (
	settled = iota
	waiting
	evaluating
)

// frame is one call of a function.
type frame struct {
	function *Function
	result   Value
	call     *Call // set once it has returned
}

func (s *scope) child() *scope {
	return &scope{parent: s, module: s.module, file: s.file, frame: s.frame}
}

func (s *scope) put(name string, b *binding) {
	if s.names == nil {
		s.names = map[string]*binding{}
	}
	s.names[name] = b
}

func (s *scope) bind(name string, v Value) { s.put(name, &binding{value: v}) }

func (s *scope) find(name string) *binding {
	for ; s != nil; s = s.parent {
		if b := s.names[name]; b != nil {
			return b
		}
	}
	return nil
}
