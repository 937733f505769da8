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
	flushBytes = 2 << 20
)

// state is what is kept of the last build as a whole.
type state struct {
	Reader   string // facts are only good for the program that extracted them
	Files    int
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

	writing map[string][]byte // the last batch
	writer  sync.WaitGroup
	err     error // of the writer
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

// record is what is cached of a file, but for its sketch.
type record struct {
	stamp stamp // when it was read
	// sketchSum is a hash of the encoded sketch or, if that is deferred, of the source.
	sketchSum uint64
	facts     *facts.File // nil if they could not be decoded
	sum       uint32      // of the encoded facts
}

const headerBytes = 24

func (r record) encode() []byte {
	header := make([]byte, 0, headerBytes)
	for _, n := range [...]uint64{uint64(r.stamp.size), uint64(r.stamp.modified), r.sketchSum} {
		header = binary.LittleEndian.AppendUint64(header, n)
	}
	return r.facts.Encode(header)
}

// decodeRecord keeps data, which must not change afterwards.
func decodeRecord(data []byte) record {
	f, err := facts.Decode(unsafe.String(unsafe.SliceData(data), len(data))[min(headerBytes, len(data)):])
	if err != nil {
		return record{}
	}
	word := func(i int) uint64 { return binary.LittleEndian.Uint64(data[8*i:]) }
	return record{stamp{int64(word(0)), int64(word(1))}, word(2), f, crc32.ChecksumIEEE(data[headerBytes:])}
}

// records gives what is cached of each file, by path.
func (c *cache) records() (map[string]record, error) {
	all := make(map[string]record, c.last.Files)
	if c.table == nil {
		return all, nil
	}
	return all, c.table.Each(factsKey, func(key string, value []byte) bool {
		all[key[len(factsKey):]] = decodeRecord(value)
		return true
	})
}

func (c *cache) sketch(file string) ([]byte, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, changes := range [...]map[string][]byte{c.waiting, c.writing} {
		if data, changed := changes[sketchKey+file]; changed {
			return data, nil
		}
	}
	if c.table == nil {
		return nil, nil
	}
	return c.table.Get(sketchKey + file)
}

// put may be called concurrently. A nil sketch deletes the file's, and so does a nil record.
func (c *cache) put(file string, record, sketch []byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.waiting[factsKey+file], c.waiting[sketchKey+file] = record, sketch
	if c.bytes += len(record) + len(sketch); c.bytes >= flushBytes {
		c.startWriting()
	}
}

func (c *cache) putSketch(file string, sketch []byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.waiting[sketchKey+file] = sketch
}

// startWriting waits for the last batch, so that no more than two are held, and lets the next go on in the background.
func (c *cache) startWriting() {
	if c.writer.Wait(); c.table == nil || c.err != nil || len(c.waiting) == 0 {
		return
	}
	changes := c.waiting
	c.writing, c.waiting, c.bytes = changes, map[string][]byte{}, 0
	c.writer.Go(func() { c.err = c.table.Write(changes) })
}

// flush writes what is waiting, and reports whether any write has failed.
func (c *cache) flush() error {
	c.startWriting()
	c.writer.Wait()
	return c.err
}

// save has the state written with the next batch.
func (c *cache) save(s state) (err error) {
	c.waiting[stateKey], err = json.Marshal(s, jsontext.AllowInvalidUTF8(true))
	return err
}
