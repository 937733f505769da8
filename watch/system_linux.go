package watch

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// watchLimit is how many folders all of this user's programs may watch.
func watchLimit() (int, error) {
	text, err := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	if err != nil {
		return 0, fmt.Errorf("inotify is not available: %w", err)
	}
	return strconv.Atoi(strings.TrimSpace(string(text)))
}

// checkMount refuses file systems that can change without this kernel knowing.
func checkMount(dir string) error {
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil {
		return fmt.Errorf("cannot tell what file system it is on: %w", err)
	}
	if name := remoteFileSystem(uint32(stat.Type)); name != "" {
		return fmt.Errorf("it is on a %s mount, where changes raise no events", name)
	}
	return nil
}

func remoteFileSystem(magic uint32) string {
	switch magic {
	case unix.NFS_SUPER_MAGIC:
		return "NFS"
	case unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC:
		return "SMB"
	case unix.FUSE_SUPER_MAGIC:
		return "FUSE"
	case unix.V9FS_MAGIC:
		return "9p"
	case unix.CEPH_SUPER_MAGIC:
		return "Ceph"
	case unix.AFS_FS_MAGIC, unix.AFS_SUPER_MAGIC:
		return "AFS"
	default:
		return ""
	}
}
