package web_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/brainsyncd/brainsyncd/internal/engine"
)

func (s *site) request(method, address, body string, headers map[string]string) (status int, header http.Header, text string) {
	s.Helper()
	request, err := http.NewRequest(method, address, strings.NewReader(body))
	must(s, err)
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	request.Host = headers["Host"]
	response, err := http.DefaultClient.Do(request)
	must(s, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	must(s, err)
	return response.StatusCode, response.Header, string(content)
}

func (s *site) address() *url.URL {
	address, err := url.Parse(s.url)
	must(s, err)
	return address
}

func TestGuards(t *testing.T) {
	s := newSite(t)
	s.add("tides", nil)
	former := s.address().Path
	s.serve(time.Time{})
	at := s.address()
	origin, api := "http://"+at.Host, s.url+"api/projects"
	for _, c := range []struct {
		name, method, address, body string
		headers                     map[string]string
		want                        int
	}{
		{"the page", "GET", s.url, "", nil, 200},
		{"its own origin", "POST", api, "{}", map[string]string{"Origin": origin}, 200},
		{"localhost", "POST", api, "{}", map[string]string{"Host": "localhost:" + at.Port()}, 200},
		{"no token", "GET", origin + "/", "", nil, 401},
		{"no token for the API", "POST", origin + "/api/projects", "{}", nil, 401},
		{"another launch's token", "POST", origin + former + "api/projects", "{}", nil, 401},
		{"a foreign host", "POST", api, "{}", map[string]string{"Host": "example.com:" + at.Port()}, 403},
		{"a host that only starts right", "GET", s.url, "", map[string]string{"Host": "127.0.0.1.example.com"}, 403},
		{"a foreign origin", "POST", api, "{}", map[string]string{"Origin": "https://example.com"}, 403},
		{"another local port", "POST", api, "{}", map[string]string{"Origin": "http://127.0.0.1:1"}, 403},
		{"an opaque origin", "POST", api, "{}", map[string]string{"Origin": "null"}, 403},
		{"an action by GET", "GET", s.url + "api/undo", "", nil, 404},
		{"an operation not listed", "POST", s.url + "api/remove", "{}", nil, 405},
		{"broken JSON", "POST", api, "{", nil, 400},
		{"a huge request", "POST", s.url + "api/search", `{"text":"` + strings.Repeat("a", 1<<20) + `"}`, nil, 400},
	} {
		status, header, text := s.request(c.method, c.address, c.body, c.headers)
		if status != c.want {
			t.Errorf("%s: status %d, want %d", c.name, status, c.want)
		}
		if status != http.StatusOK && (strings.Contains(text, "tides") || strings.Contains(text, strings.Trim(at.Path, "/"))) {
			t.Errorf("%s: the refusal says %q", c.name, text)
		}
		if policy := header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none';") ||
			!strings.Contains(policy, "require-trusted-types-for") || strings.Contains(policy, "unsafe") || header.Get("Referrer-Policy") != "no-referrer" {
			t.Errorf("%s: headers %v", c.name, header)
		}
	}
	if at.Hostname() != "127.0.0.1" {
		t.Errorf("listens on %s", at.Host)
	}
}

func TestBrowserIsRefusedWithoutTheTokenOrFromElsewhere(t *testing.T) {
	p := newPage(t)
	project := p.add("tides", tides)
	at := p.address()
	p.do(chromedp.Navigate("http://" + at.Host + "/"))
	p.sees("body", "Open the full address")
	p.do(chromedp.Navigate("http://foreign.localhost:" + at.Port() + at.Path)) // Chromium resolves it to loopback
	p.sees("body", "only at its own loopback address")

	// Even a page that has learned the token cannot act.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<p>Another site") }))
	defer other.Close()
	undo := fmt.Sprintf(`fetch(%q, {method: "POST", mode: "no-cors", body: '{"all":true}'}).then(() => true, () => false)`, p.url+"api/undo")
	undone := func() bool { return do(p.site, project.Root, engine.Changes, engine.ChangesRequest{})[0].Undone() }
	p.do(chromedp.Navigate(other.URL))
	if evaluate[bool](p, undo); undone() {
		t.Fatal("another origin undid a change")
	}
	p.open("")
	if evaluate[bool](p, strings.Replace(undo, `mode: "no-cors", `, "", 1)); !undone() {
		t.Fatal("the same request from the page itself did nothing")
	}
}
