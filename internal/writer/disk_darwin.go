package writer

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// isOpenForWriting is false because macOS has no cheap way to tell.
func isOpenForWriting(*os.File) bool { return false }

// isDataless reports whether the content is in the cloud, where a read would stall.
func isDataless(info fs.FileInfo) bool {
	return info.Sys().(*syscall.Stat_t).Flags&unix.SF_DATALESS != 0
}
