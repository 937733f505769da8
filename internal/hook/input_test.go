package hook

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

const sample = `{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"echo }"},"tool_response":"}\n"}`

func TestInputIsReadHoweverItArrives(t *testing.T) {
	neverClosed, writer := io.Pipe()
	go func() { _, _ = io.WriteString(writer, sample) }()
	defer writer.Close()
	for name, r := range map[string]io.Reader{
		"byte by byte": iotest.OneByteReader(strings.NewReader(sample)),
		"BOM and CRLF": strings.NewReader("\ufeff" + sample + "\r\n"),
		"large":        strings.NewReader(`{"image":"` + strings.Repeat("A", 3<<20) + `",` + sample[1:]),
		"never closed": neverClosed,
	} {
		if in, err := readInput(r); err != nil || in.event != toolUse || in.run.Command != "echo }" {
			t.Errorf("%s: %+v, %v", name, in, err)
		}
	}
}

func TestTooLargeAnInputIsStillTakenOffTheAgent(t *testing.T) {
	r := strings.NewReader(`{"a":"` + strings.Repeat("A", 2*maxInput) + `"}`)
	if _, err := readInput(r); err == nil || r.Len() > 0 {
		t.Errorf("%d bytes are left: %v", r.Len(), err)
	}
}

func TestWithinOutlivesAPanicAndAHang(t *testing.T) {
	reached := false
	Within(time.Hour, func() { reached = true; panic("a bug") })
	Within(time.Millisecond, func() { <-t.Context().Done() })
	if !reached {
		t.Error("the work did not run")
	}
}

func FuzzReadInput(f *testing.F) {
	for _, seed := range []string{sample, "", "}", "[{}", `{"tool_name":"run_shell_command","tool_response":7}`, `{"tool_name":"Bash","error":"Exit code "}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if in, err := readInput(strings.NewReader(text)); err != nil && in != (input{}) {
			t.Errorf("%+v with %v", in, err)
		}
	})
}
