package store

import (
	"fmt"
	"path/filepath"
	"syscall"
)

// Unwritable says why the store may not take writes, or is nil. Such a fault
// cannot be kept in the store itself.
func (s *Store) Unwritable() error {
	var disk syscall.Statfs_t
	if syscall.Statfs(filepath.Dir(s.path), &disk) == nil && disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < growthStep {
		return fmt.Errorf("%s: the disk is full", s.path)
	}
	if refusal := s.refusal.Load(); refusal != nil {
		return *refusal
	}
	return nil
}
