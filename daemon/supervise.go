package daemon

import (
	"context"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/watch"
)

// supervise follows the settings, the registry and the clock until ctx ends
// or the process is out of date.
func (d *daemon) supervise(ctx context.Context) error {
	foundations := readFoundations()
	var times calendar
	var daily, retry <-chan time.Time
	var retries backoff
	shared := []*watch.Subscription{d.subscribe(watch.File(d.Paths.Config), func(watch.Hint) { d.reload.send() })}
	for _, dir := range d.engine.TranscriptFolders() {
		shared = append(shared, d.subscribe(watch.Transcripts(dir), d.transcripts.add))
	}
	d.follow(ctx)
	for first := true; ; first = false {
		now, settings := d.now(), d.currentSettings()
		due := times.advance(now, settings.Schedule)
		d.mu.Lock()
		d.nextRun = times.nextRun
		d.mu.Unlock()
		if due.rescan && !first {
			d.rescan(shared, news{woke: due.woke})
		}
		if due.run {
			d.tellAll(news{scheduled: true})
		}
		if due.daily || due.woke && daily != nil {
			daily = time.After(settings.Quiet.Value())
		}

		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-d.reload:
			d.follow(ctx)
		case <-d.obstructed:
			if retry == nil {
				retry = time.After(retries.next(time.Now(), settings.Quiet.Value()))
			}
		case <-retry:
			retry = nil
			d.rescan(shared, news{stirred: true})
		case <-d.Rescan:
			d.rescan(shared, news{})
		case <-daily:
			daily = nil
			d.workers.Go(func() { d.inTurn(ctx, func() { d.engine.Daily(ctx) }) })
		case <-time.After(min(d.Tick, times.nextRun.Sub(now.wall))):
			if err := foundations.check(ctx); err != nil {
				return err
			}
			if err := d.stopIfBloated(); err != nil {
				return err
			}
		}
	}
}

// rescan finds what no hint told of.
func (d *daemon) rescan(shared []*watch.Subscription, also news) {
	subscriptions := append([]*watch.Subscription{d.vault.subscription}, shared...)
	for _, loop := range d.loops {
		subscriptions = append(subscriptions, loop.subscription.Load())
	}
	for _, subscription := range subscriptions {
		if subscription != nil {
			subscription.Refresh()
		}
	}
	d.transcripts.addAll()
	d.engine.VaultChanged()
	d.tellAll(also.and(news{read: engine.Read, rescanned: true}))
}

func (d *daemon) currentSettings() config.Settings {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.settings
}

// follow brings the daemon in line with the settings file and the registry.
// While either is unreadable it keeps what it had; status names the cause.
func (d *daemon) follow(ctx context.Context) {
	before := d.currentSettings()
	if settings, err := d.engine.Settings(); err != nil {
		d.log.Warn("cannot read the settings", "cause", err)
	} else {
		d.level.Set(settings.LogLevel.Level())
		d.mu.Lock()
		d.settings = settings
		d.mu.Unlock()
		d.followVault(d.engine.Vault(settings))
	}
	if projects, err := d.engine.Projects(); err != nil {
		d.log.Warn("cannot read the projects", "cause", err)
	} else {
		d.followProjects(ctx, projects)
	}
	d.transcripts.addAll() // a new worktree may have past sessions
	d.tellAll(news{stirred: true, woke: d.currentSettings().Quiet != before.Quiet})
}

func (d *daemon) followProjects(ctx context.Context, projects project.Set) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for id, loop := range d.loops {
		if p, ok := projects.ByID(id); !ok || p.Root != loop.project.Root {
			d.log.Info("no longer watching", "project", loop.project.Name, "root", loop.project.Root)
			loop.stop()
			delete(d.loops, id)
		}
	}
	for _, p := range projects {
		if d.loops[p.ID] != nil {
			continue
		}
		d.log.Info("watching", "project", p.Name, "root", p.Root)
		ctx, stop := context.WithCancel(ctx)
		loop := &projectLoop{d: d, project: p, stop: stop, wake: newSignal()}
		loop.tell(news{read: engine.Read, scheduled: true, woke: true})
		d.loops[p.ID] = loop
		d.workers.Go(func() { loop.run(ctx) })
	}
}
