package flow

import "slices"

// heldRouter is the router that v is, or wraps as middleware does.
func heldRouter(v Value) *Router {
	switch v := v.(type) {
	case *Router:
		return v
	case *Object:
		router, _ := v.Base.(*Router)
		if router == nil && v.Class != nil && slices.ContainsFunc(v.Class.methods, func(f *Function) bool { return f.Node.Text == "ServeHTTP" }) {
			return v.router()
		}
		return router
	case *Foreign:
		if router, ok := v.Of.(*Router); ok {
			return router
		}
	}
	c := Origin(v)
	if c == nil {
		return nil
	}
	if !c.searched {
		c.searched = true
		for i := 0; i < len(c.Args) && c.held == nil; i++ {
			c.held = heldRouter(c.Args[i])
		}
	}
	return c.held
}

// router is the first of an object's fields that holds one.
func (o *Object) router() *Router {
	for _, key := range o.keys {
		if _, isObject := o.fields[key].(*Object); !isObject {
			if router := heldRouter(o.fields[key]); router != nil {
				return router
			}
		}
	}
	return nil
}

// Router finds the router that v is, wraps or serves through.
func (m *Machine) Router(v Value) *Router {
	if router := heldRouter(v); router != nil {
		return router
	}
	switch v := v.(type) {
	case *Module:
		if exported := m.exported(v, "default"); exported != v {
			return heldRouter(exported)
		}
	case *Object:
		if v.Class != nil {
			return v.router()
		}
	case *Foreign: // the result of a method on a value of unknown type
		if methods := m.byName[v.Name]; v.Call != nil && v.Call.callee == nil && v.Module == "" && len(methods) == 1 && methods[0].Class != nil {
			return heldRouter(m.apply(m.bound(methods[0]), v.Call))
		}
	}
	return nil
}
