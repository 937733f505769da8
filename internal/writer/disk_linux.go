package writer

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// isOpenForWriting asks for a read lease, which the kernel refuses while any
// process has the file open for writing, and gives it straight back.
func isOpenForWriting(file *os.File) bool {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
	}
	return errors.Is(err, unix.EAGAIN) && hasLocalLeases(file)
}

// hasLocalLeases rules out network file systems, which also answer EAGAIN
// whenever the server has not delegated the file.
func hasLocalLeases(file *os.File) bool {
	var volume unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &volume) != nil {
		return false
	}
	switch uint32(volume.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC:
		return false
	}
	return true
}

func isDataless(fs.FileInfo) bool { return false }
