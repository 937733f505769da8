package archive

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

const start = `{"brainsyncd_export":1}
{"project":{"id":"0123456789ab","name":"app","root":"/src/app"}}
`

func linesOf(archive string) (lines []Line, err error) {
	for line, err := range Read(strings.NewReader(archive)) {
		if err != nil {
			return lines, err
		}
		lines = append(lines, line)
	}
	return lines, nil
}

func TestNoFieldKeepsASecret(t *testing.T) {
	const token = "ghp_" + "Zq8Xw3Lm9Rt2Vb7Nk4Hs6Jd1Fg5Pc0Ya8Ue3"
	lines, err := linesOf(start + strings.ReplaceAll(`{"of":"0123456789ab","event":{"id":"1","time":"2026-02-01T10:00:00Z","kind":"custom",`+
		`"summary":"$","detail":"$","type":"$","dir":"$","branch":"$","author":"$","errors":["$"],"paths":["$"],"items":["$"],"metadata":{"a":"$"}}}
{"decision":"vault/candidate/1","value":{"text":"$"}}`, "$", token))
	if kept, _ := json.Marshal(lines); err != nil || len(lines) != 3 || bytes.Contains(kept, []byte(token)) {
		t.Errorf("got %s, %v", kept, err)
	}
}

func TestALinePastTheLimitIsNamed(t *testing.T) {
	if _, err := linesOf(start + strings.Repeat("x", maxLineSize+1)); err == nil || !strings.Contains(err.Error(), "line 3 is longer") {
		t.Errorf("got %v", err)
	}
}

// What is read must survive the way to the daemon.
func FuzzRead(f *testing.F) {
	f.Add(start + `{"of":"0123456789ab","event":{"id":"1","time":"2026-02-01T10:00:00+02:00","kind":"note","metadata":{"a":[1]}}}`)
	f.Add(start + `{"decision":"vault/candidate/1","value":{"text":"x"}}`)
	f.Fuzz(func(t *testing.T, archive string) {
		lines, _ := linesOf(archive)
		if _, err := json.Marshal(lines); err != nil {
			t.Error(err)
		}
	})
}
