package git

import (
	"context"
	"strings"
	"sync"
)

type memoKey struct{}

// Remembering returns a context for one short piece of work, within which each
// question to Ask starts git only once.
func Remembering(ctx context.Context) context.Context {
	return context.WithValue(ctx, memoKey{}, new(sync.Map))
}

// Ask is Run for an answer that no write to the work tree changes, such as one
// about refs, history or settings. Callers share the output, and must not change it.
func Ask(ctx context.Context, dir string, args ...string) ([]byte, error) {
	ask := func() ([]byte, error) { return Run(ctx, dir, args...) }
	memo, ok := ctx.Value(memoKey{}).(*sync.Map)
	if !ok {
		return ask()
	}
	once, _ := memo.LoadOrStore(dir+"\x00"+strings.Join(args, "\x00"), sync.OnceValues(ask))
	return once.(func() ([]byte, error))()
}
