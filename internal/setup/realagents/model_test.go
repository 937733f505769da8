package realagents

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// step is one answer of the scripted model: a tool call or, without a tool, its last word.
type step struct {
	namespace, tool string
	arguments       string // JSON
	source          string // in place of arguments, for a tool that takes a program
}

func callDirectly(tool, arguments string) step { return step{tool: tool, arguments: arguments} }

// model plays its steps in order, in the wire format of whichever agent asks.
type model struct {
	*httptest.Server

	mutex    sync.Mutex
	steps    []step
	requests []string // of the present session; one before each step, and one after the last
	serial   int
}

func newModel(t *testing.T) *model {
	m := &model{}
	m.Server = httptest.NewServer(m)
	t.Cleanup(m.Close)
	return m
}

// play runs a session against the steps, and returns the requests that it made.
func (m *model) play(steps []step, session func()) []string {
	m.mutex.Lock()
	m.steps, m.requests = steps, nil
	m.mutex.Unlock()
	session()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.requests
}

// next leaves the script alone for side requests, such as for a title, which offer no tools.
func (m *model) next(body []byte) (s step, id string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if bytes.Contains(body, []byte(`"tools":[{`)) {
		if len(m.requests) < len(m.steps) {
			s = m.steps[len(m.requests)]
		}
		m.requests = append(m.requests, string(body))
	}
	m.serial++
	return s, fmt.Sprintf("%024d", m.serial)
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var answer func(step, string) []string
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		answer = anthropicEvents
	case strings.HasSuffix(path, "/responses"):
		answer = responsesEvents
	case strings.HasSuffix(path, ":streamGenerateContent"):
		answer = geminiEvents
	}
	body, err := io.ReadAll(r.Body)
	if answer == nil || err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, data := range answer(m.next(body)) {
		var event struct{ Type string }
		if json.Unmarshal([]byte(data), &event) == nil && event.Type != "" {
			fmt.Fprintf(w, "event: %s\n", event.Type)
		}
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
}

func anthropicEvents(s step, id string) []string {
	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":"Done."}`, "end_turn"
	if s.tool != "" {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%q,"input":{}}`, id, s.tool)
		delta, stop = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, s.arguments), "tool_use"
	}
	return []string{
		`{"type":"message_start","message":{"id":"msg_` + id + `","type":"message","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":1,"output_tokens":1}}}`,
		`{"type":"content_block_start","index":0,"content_block":` + block + `}`,
		`{"type":"content_block_delta","index":0,"delta":` + delta + `}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":1}}`,
		`{"type":"message_stop"}`,
	}
}

func responsesEvents(s step, id string) []string {
	item := `{"type":"message","role":"assistant","id":"msg_` + id + `","content":[{"type":"output_text","text":"Done."}]}`
	if s.source != "" {
		item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":"call_%s","name":%q,"input":%q}`, id, s.tool, s.source)
	} else if s.tool != "" {
		namespace := ""
		if s.namespace != "" {
			namespace = fmt.Sprintf(`"namespace":%q,`, s.namespace)
		}
		item = fmt.Sprintf(`{"type":"function_call","call_id":"call_%s",%s"name":%q,"arguments":%q}`, id, namespace, s.tool, s.arguments)
	}
	return []string{
		`{"type":"response.created","response":{"id":"resp_` + id + `"}}`,
		`{"type":"response.output_item.done","item":` + item + `}`,
		`{"type":"response.completed","response":{"id":"resp_` + id + `","usage":{"input_tokens":1,"output_tokens":1,"total_tokens":2}}}`,
	}
}

func geminiEvents(s step, _ string) []string {
	part := `{"text":"Done."}`
	if s.tool != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, s.tool, s.arguments)
	}
	return []string{`{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":1,"totalTokenCount":2}}`}
}
