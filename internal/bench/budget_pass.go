package main

import (
	"context"

	"github.com/brainsyncd/brainsyncd/internal/engine"
)

// scheduledPass runs the daemon's scheduled pass twice over a million events.
// It does so in this process, since the daemon would not even start the second.
func scheduledPass(b *bench) {
	h := b.inUse("pass")
	h.grow()
	h.inProcess(func(e *engine.Engine, project string) {
		pass := func() cost { return spendHere(func() { e.Pass(context.Background(), project, engine.Recommend) }) }
		first := pass()
		var later cost
		changed := h.filesChangedBy(func() { later = pass() })
		b.ratio("1M events, nothing new: CPU", millis(later.cpu), "the first pass", millis(first.cpu), 0.1)
		b.atMost("1M events, nothing new: changed", changed, 0)
	})
}
