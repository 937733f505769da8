package store

import (
	bolt "go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

// releaseIn needs the transaction to keep the file from being remapped meanwhile. Failure costs only memory.
func (s *Store) releaseIn(tx *bolt.Tx) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, s.db.Info().Data, uintptr(tx.Size()), unix.MADV_DONTNEED)
}
