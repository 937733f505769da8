//go:build !linux

package store

import bolt "go.etcd.io/bbolt"

// releaseIn does nothing here: macOS does not charge clean mapped pages to a process.
func (s *Store) releaseIn(*bolt.Tx) {}
