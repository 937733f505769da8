package store

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// eventsFrom sets every field of events from the parts of a text, so a field
// that the codec lacks is found too.
func eventsFrom(text string, number int64) (events []event.Event) {
	parts := strings.Split(text, "|")
	next := func() (part string) {
		if len(parts) > 0 {
			part, parts = parts[0], parts[1:]
		}
		return part
	}
	for len(parts) > 0 {
		var e event.Event
		for _, field := range reflect.ValueOf(&e).Elem().Fields() {
			switch part := next(); {
			case field.Type() == reflect.TypeFor[time.Time]():
				field.Set(reflect.ValueOf(time.UnixMicro(number)))
			case part == "":
			case field.Kind() == reflect.String:
				field.SetString(part)
			case field.Kind() == reflect.Bool:
				field.SetBool(true)
			case field.Kind() == reflect.Int:
				field.SetInt(number)
			case field.Type() == reflect.TypeFor[[]string]():
				field.Set(reflect.ValueOf(strings.Split(part, ",")))
			default:
				field.SetBytes([]byte(part))
			}
		}
		events = append(events, e)
	}
	return events
}

// A block is decoded only if its checksum holds, so all input has come through the encoder.
func FuzzBlock(f *testing.F) {
	f.Add("", int64(0), true)
	f.Add(strings.Repeat("same|", 70), int64(-1), true)
	f.Add(strings.Repeat("a,,b|\xff\x00||"+strings.Repeat("long", 40)+"|", 20), int64(1<<62), true)
	f.Add(strings.Repeat("x|y,x|", 30), int64(1_790_000_000_000_000), false)
	f.Fuzz(func(t *testing.T, text string, number int64, share bool) {
		events := eventsFrom(text, number)
		var w encoder
		if share {
			w.offsets = map[string]int{}
		}
		for i := range events {
			w.record(uint32(i), &events[i])
		}
		r := record{block: string(w.block)}
		for i, want := range events {
			var got event.Event
			if r.decode(&got); r.serial() != uint32(i) || !reflect.DeepEqual(got, want) {
				t.Fatalf("record %d is %d: %+v, want %+v", i, r.serial(), got, want)
			}
			r = r.next()
		}
		if r.exists() {
			t.Error("the block goes on after its last record")
		}
	})
}
