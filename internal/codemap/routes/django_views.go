package routes

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/flow"
)

func djangoView(m *flow.Machine, r *flow.Router, at *flow.Call, path string, view flow.Value) {
	handler := m.Handler(view)
	add := func(verb string, f *flow.Function, guards []string) {
		route := m.Handle(r, at, verb, path, view)
		if route.Guards = append(route.Guards, guards...); f != nil {
			route.Handler.Function = f
			route.Guards = append(route.Guards, viewGuards(m, f)...)
		}
	}
	if handler.Class == nil {
		for _, verb := range functionVerbs(m, handler, view) {
			add(verb, handler.Function, nil)
		}
		return
	}
	guards, actions := classGuards(m, handler.Class), flow.Value(nil)
	if len(handler.Wrappers) > 0 && handler.Wrappers[0] != nil {
		actions = handler.Wrappers[0].Arg(0, "actions")
	}
	verbs := classVerbs(m, handler.Class, actions)
	for _, verb := range orElse(verbs, Any) {
		name := strings.ToLower(verb)
		if actions != nil {
			name = flow.Text(m.Member(actions, name))
		}
		method, _ := m.Member(handler.Class, name).(*flow.Function)
		add(verb, method, guards)
	}
}

// functionVerbs goes by a view's decorators, or else by what its body tests for.
func functionVerbs(m *flow.Machine, handler flow.Handler, view flow.Value) []string {
	f := handler.Function
	if f == nil {
		for library := flow.AsForeign(view); library != nil; library = flow.AsForeign(library.Of) {
			if verbs := libraryVerbs(library.Name); len(verbs) > 0 {
				return verbs
			}
		}
		return []string{Any}
	}
	tags := slices.Clone(f.Node.Tags)
	for _, wrapper := range handler.Wrappers {
		tags = append(tags, wrapper.Node.X)
	}
	for _, tag := range tags {
		switch tag.Last() {
		case "require_GET", "require_safe":
			return []string{"GET"}
		case "require_POST":
			return []string{"POST"}
		case "api_view":
			return orElse(flow.Verbs(m.At(f, tag.Arg(0)), m.At(f, tag.Option("http_method_names"))), "GET")
		}
		// Like require_http_methods, a project's own decorator may list them.
		if listed := flow.Verbs(flow.Items(m.At(f, &facts.Node{Op: facts.List, Args: tag.Args}))...); len(listed) > 0 {
			return listed
		}
	}
	verbs := testedVerbs(f)
	if len(verbs) > 0 && !slices.Contains(verbs, "GET") && !strings.Contains(f.Node.Verbs, "!") {
		verbs = append(verbs, "GET") // what is left shows the page
	}
	return orElse(verbs, Any)
}

func classVerbs(m *flow.Machine, class *flow.Class, actions flow.Value) (verbs []string) {
	_, library := m.Lineage(class)
	for _, verb := range facts.Verbs {
		name := strings.ToLower(verb)
		_, served := m.Member(class, name).(*flow.Function)
		for _, base := range library {
			served = served || slices.Contains(libraryVerbs(base.Name), verb)
		}
		if actions != nil {
			served = m.Member(actions, name) != nil
		}
		if served && allows(m, class, verb) {
			verbs = append(verbs, verb)
		}
	}
	return verbs
}

func allows(m *flow.Machine, class *flow.Class, verb string) bool {
	allowed := flow.Verbs(m.Member(class, "http_method_names"))
	return len(allowed) == 0 || slices.Contains(allowed, verb)
}

// libraryVerbs lists the methods that a generic view of Django or DRF serves.
func libraryVerbs(view string) (verbs []string) {
	if generic, ok := strings.CutSuffix(view, "APIView"); ok {
		for _, action := range viewSetActions {
			if strings.Contains(generic, action.mixin) && !slices.Contains(verbs, action.verb) {
				verbs = append(verbs, action.verb)
			}
		}
		return verbs
	}
	switch strings.TrimPrefix(view, "Base") {
	case "TemplateView", "ListView", "DetailView", "RedirectView", "FilterView", "ArchiveIndexView", "Feed",
		"PasswordResetDoneView", "PasswordResetCompleteView", "PasswordChangeDoneView":
		return []string{"GET"}
	case "FormView", "CreateView", "UpdateView", "DeleteView", "LoginView", "PasswordResetView", "PasswordResetConfirmView", "PasswordChangeView":
		return []string{"GET", "POST"}
	case "LogoutView", "ObtainAuthToken", "obtain_auth_token", "TokenObtainPairView", "TokenRefreshView", "TokenVerifyView":
		return []string{"POST"}
	}
	return nil
}

func viewGuards(m *flow.Machine, f *flow.Function) (guards []string) {
	for _, tag := range f.Node.Tags {
		switch tag.Last() {
		case "permission_classes", "method_decorator":
			guards = append(guards, flow.Guards(m.At(f, tag.Arg(0)))...)
		case "authentication_classes":
		default:
			guards = append(guards, flow.NamedGuards(tag)...)
		}
	}
	return guards
}

func classGuards(m *flow.Machine, class *flow.Class) []string {
	permissions := m.Member(class, "permission_classes")
	guards := flow.Guards(permissions)
	classes, library := m.Lineage(class)
	if permissions == nil && m.Member(class, "get_permissions") == nil && slices.ContainsFunc(library, isRESTView) {
		guards = defaultPermissions(m)
	}
	for _, base := range library {
		if strings.HasSuffix(base.Name, "Mixin") {
			guards = append(guards, flow.Guards(base)...)
		}
	}
	for _, c := range classes {
		guards = append(guards, flow.Guards(m.In(c, c.Node.Tag("method_decorator").Arg(0)))...)
	}
	return guards
}
