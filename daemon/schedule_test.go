package daemon

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/brainsyncd/brainsyncd/internal/config"
)

// clock drives a calendar by hand.
type clock struct {
	calendar
	now      instant
	schedule config.Schedule
}

func startClock(t *testing.T, spec, zone, start string) *clock {
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	c := &clock{}
	if c.now.wall, err = time.ParseInLocation(time.DateTime, start, location); err != nil {
		t.Fatal(err)
	}
	if err := c.schedule.UnmarshalText([]byte(spec)); err != nil {
		t.Fatal(err)
	}
	if got := c.pass(0, 0); got != (due{true, true, true, true}) {
		t.Fatalf("at start only %+v is due", got)
	}
	return c
}

func (c *clock) pass(wall, awake time.Duration) due {
	c.now = instant{c.now.wall.Add(wall), c.now.monotonic.Add(awake)}
	return c.advance(c.now, c.schedule)
}

func TestEachDayHasItsRunsAcrossDaylightSaving(t *testing.T) {
	for zone, start := range map[string]string{
		"America/New_York": "2026-03-07 12:00:00", "America/Santiago": "2026-09-05 12:00:00", "Europe/Lisbon": "2026-10-24 12:00:00",
	} {
		c := startClock(t, "*/30 * * * *", zone, start)
		var runs, rescans, days int
		for range 48 * 60 {
			due := c.pass(time.Minute, time.Minute)
			for count, is := range map[*int]bool{&runs: due.run, &rescans: due.rescan, &days: due.daily} {
				if is {
					*count++
				}
			}
			if due.woke {
				t.Fatalf("%s: a wake at %v", zone, c.now.wall)
			}
		}
		if runs != 96 || rescans != 48 || days != 2 {
			t.Errorf("%s: %d runs, %d rescans and %d days in 48 hours", zone, runs, rescans, days)
		}
	}
}

func TestWhatWasMissedInSleepIsDueOnce(t *testing.T) {
	c := startClock(t, "*/30 * * * *", "UTC", "2026-08-01 18:05:00")
	if got := c.pass(14*time.Hour, time.Minute); got != (due{true, true, true, true}) {
		t.Errorf("on waking %+v is due", got)
	}
	if got := c.pass(time.Minute, time.Minute); got != (due{}) {
		t.Errorf("a minute later %+v is due", got)
	}
}

func TestAClockSetBackDoesNotStopTheSchedule(t *testing.T) {
	c := startClock(t, "*/30 * * * *", "UTC", "2036-08-01 18:05:00")
	if got := c.pass(-10*365*24*time.Hour, time.Minute); !got.woke || !got.rescan {
		t.Errorf("after the jump %+v is due", got)
	}
	if got := c.pass(30*time.Minute, 30*time.Minute); !got.run {
		t.Errorf("half an hour later %+v is due", got)
	}
}

func TestANewScheduleTakesOver(t *testing.T) {
	c := startClock(t, "@yearly", "UTC", "2026-08-01 18:05:00")
	c.schedule = config.Defaults().Schedule
	if first, second := c.pass(0, 0), c.pass(25*time.Minute, 25*time.Minute); first.run || !second.run {
		t.Errorf("got %+v, then %+v", first, second)
	}
}

func TestTheLogKeepsOneEarlierFile(t *testing.T) {
	log := &rotatingFile{path: filepath.Join(t.TempDir(), "daemon.log"), limit: 10}
	defer log.Close()
	for _, line := range []string{"one\n", "two\n", "three\n", "four\n", "five\n"} {
		if _, err := log.Write([]byte(line)); err != nil {
			t.Fatal(err)
		}
	}
	earlier, _ := os.ReadFile(log.path + ".1")
	current, _ := os.ReadFile(log.path)
	if got := bytes.Join([][]byte{earlier, current}, []byte("|")); string(got) != "three\n|four\nfive\n" {
		t.Errorf("got %q", got)
	}
}

func TestRetriesSlowDownUntilOneSucceeds(t *testing.T) {
	var retries backoff
	now := time.Now()
	for i, want := range []time.Duration{2, 4, 8, 16, 32, 60, 60} {
		wait := retries.next(now, 2*time.Minute)
		if now = now.Add(wait + 2*time.Minute); wait != want*time.Minute {
			t.Fatalf("retry %d comes after %v", i, wait)
		}
	}
	if wait := retries.next(now.Add(time.Hour), 2*time.Minute); wait != 2*time.Minute {
		t.Errorf("a later fault waits %v", wait)
	}
}
