package forget

import (
	"bytes"
	"encoding/json/jsontext"
	"testing"
)

func FuzzScrub(f *testing.F) {
	f.Add([]byte(`{"acme":["the \u0041CME merger",1.50,{"at":"2026-01-01T00:00:00Z"}]}`), "acme")
	f.Add([]byte(`"a+b (c)"`), "a+b (")
	f.Fuzz(func(t *testing.T, value []byte, text string) {
		s := Selection{Text: text}
		if text == "" || s.Check() != nil {
			return
		}
		if !s.Residue()("a " + text) {
			t.Errorf("%q is not found in itself", text)
		}
		scrubbed := Scrub(value, s.Pattern())
		if jsontext.Value(value).IsValid() && !jsontext.Value(scrubbed).IsValid() {
			t.Errorf("%s became %s", value, scrubbed)
		}
		if again := Scrub(scrubbed, s.Pattern()); !bytes.Contains([]byte(text), []byte("…")) && !bytes.Equal(again, scrubbed) {
			t.Errorf("%s still holds %q", scrubbed, text)
		}
	})
}
