package store

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"sync"
)

// Every value starts with a checksum of its key and payload, because bbolt
// does not notice a flipped bit.
const checksumSize = 4

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

func checksum(key, payload []byte) uint32 {
	table := castagnoli()
	return crc32.Update(crc32.Checksum(key, table), table, payload)
}

func seal(key, payload []byte) []byte {
	value := make([]byte, 0, checksumSize+len(payload))
	return append(binary.BigEndian.AppendUint32(value, checksum(key, payload)), payload...)
}

// unseal returns the payload, which lives only as long as the transaction.
func (s *Store) unseal(key, value []byte) ([]byte, error) {
	if len(value) < checksumSize || binary.BigEndian.Uint32(value) != checksum(key, value[checksumSize:]) {
		return nil, s.damaged(fmt.Sprintf("record %x fails its checksum", key))
	}
	return value[checksumSize:], nil
}
