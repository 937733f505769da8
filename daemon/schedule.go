package daemon

import (
	"time"

	"github.com/brainsyncd/brainsyncd/internal/config"
)

const (
	rescanEvery = time.Hour
	// jumpTolerance is how far the wall clock may stray from the time that
	// passed for us before that counts as a sleep or a change of the clock.
	jumpTolerance = 10 * time.Second
)

// instant is a reading of the wall clock, and of the monotonic clock that
// timers follow and that stands still while the machine sleeps.
type instant struct{ wall, monotonic time.Time }

func (d *daemon) now() instant { return instant{d.Now().Round(0), time.Now()} }

func (now instant) jumpedSince(then instant) bool {
	return (now.wall.Sub(then.wall) - now.monotonic.Sub(then.monotonic)).Abs() > jumpTolerance
}

// calendar says what is due. It uses only cron's parser: cron's own runner
// sleeps on a monotonic timer, and so is late by however long the machine slept.
type calendar struct {
	schedule            config.Schedule
	last                instant
	nextRun, nextRescan time.Time
	day                 string
}

// due is what has come due. However many times were missed, each is due once.
type due struct{ woke, run, rescan, daily bool }

func (c *calendar) advance(now instant, schedule config.Schedule) due {
	started := c.last.wall.IsZero()
	var d due
	d.woke = started || now.jumpedSince(c.last)
	d.run = !now.wall.Before(c.nextRun)
	d.rescan = d.woke || !now.wall.Before(c.nextRescan)
	day := now.wall.Format(time.DateOnly)
	d.daily = day != c.day
	if d.run || d.woke || schedule != c.schedule {
		c.nextRun = schedule.Next(now.wall)
	}
	if d.rescan {
		c.nextRescan = now.wall.Add(rescanEvery)
	}
	c.schedule, c.last, c.day = schedule, now, day
	return d
}

// backoff spaces the attempts at obstructed work, so that a short fault is
// soon made good and a lasting one costs no more than the hourly rescan.
type backoff struct {
	wait time.Duration
	due  time.Time
}

func (b *backoff) next(now time.Time, quiet time.Duration) time.Duration {
	// An attempt takes the quiet period and some work. If no failure followed, it succeeded.
	if now.Sub(b.due) > 2*quiet+time.Minute {
		b.wait = 0
	}
	b.wait = min(rescanEvery, max(2*b.wait, quiet, time.Second))
	b.due = now.Add(b.wait)
	return b.wait
}
