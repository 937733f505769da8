package web

import (
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
)

// isStranger reports whether a connection is known to come from another user.
// Any of them can read the token among the arguments of a browser that we start.
func isStranger(conn net.Conn) bool {
	// In the kernel's tables the peer's socket has these two ends, the other way round.
	from, to := spell(conn.RemoteAddr()), spell(conn.LocalAddr())
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		sockets, _ := os.ReadFile(table) // without it, the token alone decides
		for line := range strings.Lines(string(sockets)) {
			if !strings.Contains(line, from) {
				continue
			}
			if fields := strings.Fields(line); len(fields) > 9 && strings.HasSuffix(fields[1], from) && strings.HasSuffix(fields[2], to) {
				uid, inode := fields[7], fields[9]
				return inode == "0" || uid != "0" && uid != strconv.Itoa(os.Geteuid()) // a socket that is closed already shows no owner
			}
		}
	}
	return false
}

// spell writes an address as those tables do. In tcp6 it ends an IPv4-mapped one.
func spell(address net.Addr) string {
	tcp := address.(*net.TCPAddr)
	return fmt.Sprintf("%08X:%04X", binary.NativeEndian.Uint32(tcp.IP.To4()), tcp.Port)
}
