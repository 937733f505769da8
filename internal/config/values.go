package config

import (
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Language is the language of a new vault registry.
type Language string

// The languages.
const (
	English    Language = "en"
	Portuguese Language = "pt"
)

// LogLevel is debug, info, warn or error.
type LogLevel string

func (l LogLevel) parse() (level slog.Level, err error) {
	if level.UnmarshalText([]byte(l)) != nil {
		err = fmt.Errorf("log_level is %q; use debug, info, warn or error", l)
	}
	return level, err
}

// Level implements slog.Leveler.
func (l LogLevel) Level() slog.Level {
	level, _ := l.parse() // checked on loading
	return level
}

// Duration is a length of time as the user spelt it, such as "90s".
type Duration struct{ text string }

func (d Duration) String() string { return d.text }

// Value returns the length.
func (d Duration) Value() time.Duration {
	value, _ := time.ParseDuration(d.text) // checked on loading
	return value
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	if value, err := time.ParseDuration(string(text)); err != nil || value < 0 {
		return fmt.Errorf("%q is not a length of time such as \"30s\" or \"2m\"", text)
	}
	d.text = string(text)
	return nil
}

// Schedule is a cron expression.
type Schedule struct{ text string }

func (s Schedule) String() string { return s.text }

// Next returns the first scheduled time after t.
func (s Schedule) Next(t time.Time) time.Time {
	schedule, _ := cron.ParseStandard(s.text) // checked on loading
	return schedule.Next(t)
}

// UnmarshalText implements encoding.TextUnmarshaler. Besides what the cron
// parser refuses, it refuses what that parser would panic on or misread.
func (s *Schedule) UnmarshalText(text []byte) error {
	spec := strings.TrimSpace(string(text))
	refuse := func(cause any) error {
		return fmt.Errorf("%q is not a schedule such as \"*/30 * * * *\" or \"@every 1h\": %v", spec, cause)
	}
	if strings.Contains(spec, "TZ=") && !strings.Contains(spec, " ") {
		return refuse("it holds only a time zone")
	}
	schedule, err := cron.ParseStandard(spec)
	if err != nil {
		return refuse(err)
	}
	if _, every, ok := strings.Cut(spec, "@every "); ok {
		if interval, _ := time.ParseDuration(every); interval < time.Second {
			return refuse("the interval is under a second")
		}
	}
	if schedule.Next(time.Now()).IsZero() {
		return refuse("that date never comes")
	}
	s.text = spec
	return nil
}
