package engine

import "context"

// Ping is the operation of Engine.Ping.
var Ping = define("ping", (*Engine).Ping).repeatable()

// Ping describes the daemon, or returns nil outside one.
func (e *Engine) Ping(context.Context, Call, None) (*DaemonStatus, error) {
	if e.host == nil {
		return nil, nil
	}
	return new(e.host.Describe()), nil
}

// Shutdown is the operation of Engine.Shutdown.
var Shutdown = define("shutdown", (*Engine).Shutdown).repeatable()

// Shutdown has the daemon finish its work and exit.
func (e *Engine) Shutdown(context.Context, Call, None) (None, error) {
	if e.host != nil {
		e.host.Stop()
	}
	return None{}, nil
}
