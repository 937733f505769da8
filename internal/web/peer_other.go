//go:build !linux

package web

import "net"

// isStranger cannot tell here who owns a socket, so the token alone decides.
func isStranger(net.Conn) bool { return false }
