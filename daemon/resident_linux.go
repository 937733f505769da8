package daemon

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// releaseCode unmaps the pages of the program itself, most of which an idle
// daemon does not need. They stay in the page cache, and come back when used.
func releaseCode() {
	program, err := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/smaps") // failure costs only memory
	var start, end uintptr
	var ours bool
	var unused [][2]uintptr
	for line := range strings.Lines(string(mappings)) {
		name, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case !strings.HasSuffix(name, ":"):
			_, unread := fmt.Sscanf(name, "%x-%x", &start, &end)
			ours = err == nil && unread == nil && strings.HasPrefix(rest, "r-") && strings.HasSuffix(rest, " "+program)
		case ours && name == "Anonymous:" && strings.TrimSpace(rest) == "0 kB": // else the loader has written to it
			unused = append(unused, [2]uintptr{start, end - start})
		}
	}
	// Only now, since the reading above would map much of it again.
	for _, mapping := range unused {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, mapping[0], mapping[1], unix.MADV_DONTNEED)
	}
}

// ownMemory returns the process's RssAnon and VmHWM in bytes, or zeros.
func ownMemory() (resident, peak int64) {
	status, _ := os.ReadFile("/proc/self/status")
	field := func(name string) (kB int64) {
		_, rest, _ := strings.Cut(string(status), "\n"+name+":")
		_, _ = fmt.Sscan(rest, &kB)
		return kB
	}
	return field("RssAnon") << 10, field("VmHWM") << 10
}
