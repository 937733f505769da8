//go:build !linux

package store

// Release does nothing here: macOS does not charge clean mapped pages to a process.
func (s *Store) Release() {}
