package codemap

import (
	"encoding/binary"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"hash/crc32"
	"os"
	"sync"
	"time"
	"unsafe"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
)

// Table is where one project's facts are kept between builds.
type Table interface {
	Get(key string) ([]byte, error)
	Each(prefix string, visit func(key string, value []byte) bool) error
	// Write applies changes; a nil value deletes its key.
	Write(changes map[string][]byte) error
}

const (
	factsKey  = "facts/"
	sketchKey = "sketch/"
	stateKey  = "state"
	// flushBytes bounds what waits in memory to be written.
	flushBytes = 4 << 20
)

// state is what is kept of the last build as a whole.
type state struct {
	Reader   string // facts are only good for the program that extracted them
	Sum      uint32 // of everything that the map was made from
	Modified time.Time
	Served   map[string]served // by family
}

// cache batches the writes to a Table. Without one, it holds the sketches for the length of a build.
type cache struct {
	table Table
	last  state

	mutex   sync.Mutex
	waiting map[string][]byte
	bytes   int
}

func openCache(table Table) (*cache, error) {
	c := &cache{table: table, waiting: map[string][]byte{}}
	if table == nil {
		return c, nil
	}
	data, err := table.Get(stateKey)
	if err != nil {
		return nil, err
	}
	reader := readerVersion()
	if json.Unmarshal(data, &c.last) == nil && c.last.Reader == reader {
		return c, nil
	}
	c.last.Reader, c.last.Served = reader, nil
	if err := forget(table); err != nil {
		return nil, err
	}
	return c, c.save(c.last)
}

func forget(table Table) error {
	keys := map[string][]byte{}
	if err := table.Each("", func(key string, _ []byte) bool { keys[key] = nil; return true }); err != nil {
		return err
	}
	return table.Write(keys)
}

var readerVersion = sync.OnceValue(func() string {
	program, _ := os.Executable()
	info, err := os.Stat(program)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
})

// cachedFacts is a file's facts, and its stamp when they were extracted.
type cachedFacts struct {
	stamp stamp
	facts *facts.File // nil if they could not be decoded
	sum   uint32
}

const stampBytes = 16

func encodeFacts(s stamp, f *facts.File) []byte {
	return f.Encode(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(s.size)), uint64(s.modified)))
}

// decodeFacts keeps data, which must not change afterwards.
func decodeFacts(data []byte) cachedFacts {
	f, err := facts.Decode(unsafe.String(unsafe.SliceData(data), len(data))[min(stampBytes, len(data)):])
	if err != nil {
		return cachedFacts{}
	}
	s := stamp{int64(binary.LittleEndian.Uint64(data)), int64(binary.LittleEndian.Uint64(data[stampBytes/2:]))}
	return cachedFacts{s, f, crc32.ChecksumIEEE(data[stampBytes:])}
}

// facts gives what is cached of each file, by path.
func (c *cache) facts() (map[string]cachedFacts, error) {
	all := map[string]cachedFacts{}
	if c.table == nil {
		return all, nil
	}
	return all, c.table.Each(factsKey, func(key string, value []byte) bool {
		all[key[len(factsKey):]] = decodeFacts(value)
		return true
	})
}

func (c *cache) sketch(file string) ([]byte, error) {
	if c.table == nil {
		return c.waiting[sketchKey+file], nil
	}
	return c.table.Get(sketchKey + file)
}

// put may be called concurrently.
func (c *cache) put(file string, facts, sketch []byte) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.waiting[sketchKey+file] = sketch
	if c.table == nil {
		return nil
	}
	c.waiting[factsKey+file] = facts
	if c.bytes += len(facts) + len(sketch); c.bytes < flushBytes {
		return nil
	}
	return c.flush()
}

func (c *cache) flush() error {
	if c.table == nil || len(c.waiting) == 0 {
		return nil
	}
	changes := c.waiting
	c.waiting, c.bytes = map[string][]byte{}, 0
	return c.table.Write(changes)
}

func (c *cache) save(s state) error {
	if c.table == nil {
		return nil
	}
	data, err := json.Marshal(s, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return c.table.Write(map[string][]byte{stateKey: data})
}
