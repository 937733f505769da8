package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// chromium is the one browser that all tests share, or nil.
var chromium context.Context

func TestMain(m *testing.M) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			os.Exit(runWithBrowser(m, path))
		}
	}
	m.Run()
}

func runWithBrowser(m *testing.M, path string) int {
	allocator, release := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	defer release()
	browser, closeBrowser := chromedp.NewContext(allocator)
	defer closeBrowser()
	if err := chromedp.Do(browser); err != nil {
		fmt.Fprintln(os.Stderr, path, "does not start:", err)
		return 1
	}
	chromium = browser
	return m.Run()
}

// page is a browser window. Any script error or breach of the content policy fails its test.
type page struct {
	*site
	ctx context.Context
}

func needBrowser(t testing.TB) {
	if chromium == nil {
		t.Skip("skipped: the dashboard's browser tests need chromium or google-chrome on PATH")
	}
}

func newPage(t testing.TB) *page {
	needBrowser(t)
	return newSite(t).window()
}

func (s *site) window() *page {
	ctx, closeWindow := chromedp.NewContext(chromium, chromedp.WithNewWindow(true))
	must(s, chromedp.Do(ctx))
	done := make(chan struct{})
	messages := chromedp.Console(ctx)
	go func() {
		defer close(done)
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Source != "network" { // some tests provoke a failed request
				s.Errorf("in the browser's console: %s", message.Text)
			}
		}
	}()
	s.Cleanup(func() { closeWindow(); <-done })
	return &page{s, ctx}
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, time.Minute)
	defer cancel()
	must(p, chromedp.Do(ctx, steps...))
}

// open loads the page anew, at a route.
func (p *page) open(route string) {
	p.Helper()
	p.do(chromedp.Navigate("about:blank"), chromedp.Navigate(p.url+"#/"+route))
}

func evaluate[Value any](p *page, script string) Value {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[Value](script, chromedp.EvalAwaitPromise))
	must(p, err)
	return value
}

// until waits for a JavaScript condition.
func (p *page) until(condition string) {
	p.Helper()
	for giveUp := time.Now().Add(time.Minute); !evaluate[bool](p, "Boolean("+condition+")"); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(giveUp) {
			p.Fatalf("gave up waiting for %s; the page says:\n%s", condition, evaluate[string](p, "document.body.innerText"))
		}
	}
}

// find is the script for the first visible match of a selector that holds a text.
func find(selector, text string) string {
	quoted, _ := json.Marshal([]string{selector, text})
	return fmt.Sprintf("(([selector, text]) => [...document.querySelectorAll(selector)].find((e) => e.checkVisibility() && e.textContent.includes(text)))(%s)", quoted)
}

func (p *page) sees(selector string, texts ...string) {
	p.Helper()
	for _, text := range texts {
		p.until(find(selector, text))
	}
}

func (p *page) lacks(selector, text string) {
	p.Helper()
	p.until("!" + find(selector, text))
}

// click uses the mouse, so it fails on what a person could not reach.
func (p *page) click(selector, text string) {
	p.Helper()
	p.sees(selector, text)
	p.until("!document.querySelector('.loading')")
	// The page may shift between aiming and clicking. A click that misses is swallowed, and made again.
	aim := `((target) => {
		sessionStorage.removeItem("clicked");
		window.aimed?.abort();
		window.aimed = new AbortController();
		addEventListener("click", (click) => {
			if (target()?.contains(click.target)) return sessionStorage.setItem("clicked", "yes");
			click.preventDefault();
			click.stopPropagation();
		}, {capture: true, once: true, signal: window.aimed.signal});
		target()?.scrollIntoView({block: "center"});
		const box = target()?.getBoundingClientRect() ?? new DOMRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(() => ` + find(selector, text) + `)`
	testenv.Eventually(p, "a click on "+selector, func() bool {
		at := evaluate[[2]float64](p, aim)
		p.do(chromedp.MouseClickXY(at[0], at[1]))
		return evaluate[bool](p, `sessionStorage.getItem("clicked") !== null`)
	})
}

// slash presses "/" as a keyboard does. KeyEvent would type it even if the page takes the key.
func (p *page) slash() {
	p.Helper()
	_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"})
	must(p, err)
}

func (p *page) press(keys string) {
	p.Helper()
	p.do(chromedp.KeyEvent(keys))
}
