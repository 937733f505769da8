package store

import bolt "go.etcd.io/bbolt"

// verifiedAtOnce is how many bytes Verify reads before it hands their pages back.
const verifiedAtOnce = 2 << 20

// Verify reads every record and checks its checksum.
func (s *Store) Verify() error {
	return s.view(func(tx *bolt.Tx) error {
		unreleased := 0
		check := func(key, value []byte) error {
			if unreleased += len(value); unreleased > verifiedAtOnce {
				unreleased = 0
				s.releaseIn(tx)
			}
			_, err := s.unseal(key, value)
			return err
		}
		for _, name := range [][]byte{projectsBucket, tablesBucket} {
			if top := tx.Bucket(name); top != nil {
				if err := eachRecord(top, check); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func eachRecord(b *bolt.Bucket, visit func(key, value []byte) error) error {
	return b.ForEach(func(key, value []byte) error {
		if value == nil {
			return eachRecord(b.Bucket(key), visit)
		}
		return visit(key, value)
	})
}
