package flow

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// Handler is what serves a route.
type Handler struct {
	Function *Function
	Class    *Class
	Name     string   // of one that is not the project's
	Guards   []string // the wrappers around it that check who calls
	Wrappers []*Call
}

const maxWrappers = 6

// Handler finds the function or class inside whatever wraps it.
func (m *Machine) Handler(v Value) Handler { return handlerOf(v, 0) }

func handlerOf(v Value, depth int) Handler {
	var own Handler
	var call *Call
	switch v := v.(type) {
	case *Function:
		own.Function, call = v, v.from
		if made := v.scope.frame; call == nil && made != nil && v.scope.module.family == "go" { // a closure that was returned inside something else
			call = made.call
		}
	case *Class:
		own.Class = v
	case *Object:
		own.Class = v.Class
		for _, key := range [...]string{"handler", "next", "inner"} { // an adapter around the real one
			if f, wraps := v.fields[key].(*Function); wraps && v.Class != nil && depth < maxWrappers {
				return handlerOf(f, depth+1)
			}
		}
	case *List:
		if len(v.Items) > 0 && depth < maxWrappers {
			last := len(v.Items) - 1
			own = handlerOf(v.Items[last], depth+1)
			own.Guards = append(Guards(v.Items[:last]...), own.Guards...)
		}
	case *Foreign:
		own.Name, call = v.Name, v.Call
		if own.Class, _ = v.Of.(*Class); own.Class != nil {
			own.Wrappers = []*Call{call}
			return own
		}
	}
	if call == nil || depth >= maxWrappers {
		return own
	}
	for i, arg := range slices.Backward(call.Args) {
		if _, isValue := arg.(*Object); isValue || i > 0 && isMiddleware(arg) {
			continue
		}
		if inner := handlerOf(arg, depth+1); inner.Function != nil || inner.Class != nil || len(inner.Wrappers) > 0 {
			guards := NamedGuards(call.Node.X)
			if guards == nil && call.callee != nil { // it is called by another name
				guards = Guards(call.callee)
			}
			inner.Guards = slices.Concat(guards, Guards(call.Args[i+1:]...), inner.Guards)
			inner.Wrappers = append(inner.Wrappers, call)
			return inner
		}
	}
	if call.callee != nil { // a function that makes the handler
		own.Function = call.callee
	}
	return own
}

// isMiddleware reports whether v is a function that wraps handlers, or comes from one that makes such.
func isMiddleware(v Value) bool {
	f, _ := v.(*Function)
	if call := Origin(v); call != nil && call.callee != nil && !slices.ContainsFunc(call.Args, func(arg Value) bool { _, wraps := arg.(*Function); return wraps }) {
		f = call.callee
	}
	return f != nil && (f.Node.Tag("middleware") != nil || strings.Contains(strings.ToLower(f.Node.Text+f.Node.Type.Last()), "middleware"))
}

// Guards names those of the values that check who calls.
func Guards(values ...Value) (names []string) { return guardsOf(values, 0) }

func guardsOf(values []Value, depth int) (names []string) {
	if depth > 4 {
		return nil
	}
	for _, value := range values {
		name := ""
		var inner []Value
		switch v := value.(type) {
		case *List:
			inner = v.Items
		case *Class:
			name = v.Node.Text
		case *Object:
			if v.Class != nil {
				name = v.Class.Node.Text
			}
		case *Function:
			if name = v.Node.Text; v.from != nil {
				name = v.from.Name
			} else if slices.Contains([]string{"Handler", "Middleware", "Wrap"}, name) { // its type says what it does
				name = v.Name()
			}
		case *Foreign:
			if name = v.Name; v.Call != nil {
				name = v.Call.Name
				// These only carry the middleware that matters.
				if slices.Contains([]string{"Depends", "Security", "Annotated", "from_fn", "from_fn_with_state", "from_extractor"}, name) {
					name, inner = "", append(slices.Clip(v.Call.Args), v.Call.Option("dependency"))
					if v.Name == "Annotated" || v.Name == "from_fn_with_state" {
						inner = v.Call.Rest(1)
					}
				}
			}
		}
		if IsGuard(name) {
			names = append(names, name)
		}
		names = append(names, guardsOf(inner, depth+1)...)
	}
	return names
}

// NamedGuards names those of the decorators or callees that check who calls.
func NamedGuards(nodes ...*facts.Node) (names []string) {
	for _, n := range nodes {
		if name := n.Last(); IsGuard(name) {
			names = append(names, name)
		} else if owner, _, _ := strings.Cut(n.Dotted(), "."); strings.EqualFold(owner, "auth") && (strings.Contains(strings.ToLower(name), "require") || name == "Middleware") {
			names = append(names, n.Dotted())
		}
	}
	return names
}

// IsGuard reports whether a name says that its bearer checks who calls.
func IsGuard(name string) bool {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "")
	has := func(parts ...string) bool { return lex.Contains(name, parts...) }
	if has("optional", "csrf", "throttl", "limit", "noauth", "unauth", "skip", "public", "anonymous", "allowany", "notrequired", "exempt", "schema", "valid", "cors", "header", "router", "routes", "response", "error", "maybe", "tryget", "authstate") && !has("validatetoken", "validatejwt", "validateapikey", "validatesession") {
		return false
	}
	return name == "perm" || name == "protect" || has("auth") && (!has("author") || has("authoriz", "authoris")) ||
		has("jwt", "permission", "loggedin", "signedin", "superuser", "currentuser", "activeuser", "verifieduser", "adminuser", "apikey", "bearer", "guard", "rbac", "secured", "rolesallowed", "userpassestest") ||
		has("require", "only", "ensure", "check", "verify", "must", "validate", "has") && has("login", "user", "admin", "token", "role", "session", "staff", "scope", "client", "owner", "access") ||
		has("isadmin", "isowner", "isstaff")
}

// Origin is the call that returned v, where v may be a wrapper around one of its arguments.
func Origin(v Value) *Call {
	switch v := v.(type) {
	case *Function:
		return v.from
	case *Foreign:
		return v.Call
	}
	return nil
}
