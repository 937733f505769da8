package store

import bolt "go.etcd.io/bbolt"

// Verify reads every record and checks its checksum.
func (s *Store) Verify() error {
	return s.view(func(tx *bolt.Tx) error {
		for _, name := range [][]byte{projectsBucket, tablesBucket} {
			if top := tx.Bucket(name); top != nil {
				if err := s.verify(top); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (s *Store) verify(b *bolt.Bucket) error {
	return b.ForEach(func(key, value []byte) error {
		if value == nil {
			return s.verify(b.Bucket(key))
		}
		_, err := s.unseal(key, value)
		return err
	})
}
