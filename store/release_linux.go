package store

import (
	bolt "go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

// Release hands back the mapped pages that a large read or write left resident.
func (s *Store) Release() {
	// The transaction keeps the file from being remapped meanwhile. Failure costs only memory.
	_ = s.view(func(tx *bolt.Tx) error {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, s.db.Info().Data, uintptr(tx.Size()), unix.MADV_DONTNEED)
		return nil
	})
}
