// Package web serves the dashboard: a page that is embedded in the binary, and
// the few operations of the engine that it calls.
package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/config"
)

//go:embed assets
var assets embed.FS

// policy allows the page its own files and nothing else. With trusted types
// the browser refuses to parse any string as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

const (
	readTimeout = 30 * time.Second
	// lastWords is how long a write that is under way gets to finish.
	lastWords = 10 * time.Second
)

// Options configure a Server. Only Paths is required.
type Options struct {
	Paths config.Paths
	Port  int       // 0 takes any that is free
	AsOf  time.Time // show the projects as of then
}

// Server is one launch of the dashboard.
type Server struct {
	Options
	listener net.Listener
	// token is the first segment of every path. A cookie would also be sent to
	// every other port of this host.
	token string
}

// Listen opens a port on the loopback interface.
func Listen(options Options) (*Server, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(options.Port))
	if err != nil {
		return nil, err
	}
	return &Server{options, listener, rand.Text()}, nil
}

// URL is the page's address, with the token.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/" + s.token + "/" }

// Serve answers until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	files, err := fs.Sub(assets, "assets")
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.Handle("GET /"+s.token+"/", http.StripPrefix("/"+s.token, http.FileServerFS(files)))
	for name, operation := range operations() {
		routes.Handle("POST /"+s.token+"/api/"+name, s.endpoint(operation))
	}
	server := &http.Server{Handler: s.guard(routes), ReadTimeout: readTimeout, ConnState: dropStrangers}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWords)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

func dropStrangers(conn net.Conn, state http.ConnState) {
	if state == http.StateNew && isStranger(conn) {
		_ = conn.Close()
	}
}

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")

		token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch origin := r.Header.Get("Origin"); {
		case !isOwnHost(r.Host):
			http.Error(w, "The dashboard answers only at its own loopback address.", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "The dashboard answers only its own page.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
			http.Error(w, "Open the full address that `brainsyncd ui` printed. It changes with each launch.", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isOwnHost refuses a foreign name that has been made to resolve to this
// machine. The port may differ, as through an SSH tunnel.
func isOwnHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "127.0.0.1" || name == "localhost"
}
