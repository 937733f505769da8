// Package parallel spreads a loop over the cores.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work with each index below n, on at most so many workers, unless
// ctx ends. A panic becomes an error: in a worker it would end the daemon.
func Each(ctx context.Context, n, most int, work func(i int)) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var next atomic.Int64
	share := func() {
		defer func() {
			if cause := recover(); cause != nil {
				stop(fmt.Errorf("internal error: %v", cause))
			}
		}()
		for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), most, n) - 1 {
		others.Go(share)
	}
	share()
	others.Wait()
	return context.Cause(ctx)
}
