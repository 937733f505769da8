package files

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"hash/fnv"
	"maps"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// shards splits the stamps, so that saving one file of a large folder rewrites
// a small part of them.
const shards = 64

// cursor is what the last scan that found something saw. The stamps are stored
// under keys of their own, and read only where a sum differs.
type cursor struct {
	Root  string         `json:"root"`
	InGit bool           `json:"in_git"`
	Time  time.Time      `json:"time"`
	Sums  map[int]uint64 `json:"sums,omitempty"` // by shard

	sink event.Sink
	key  string
}

// CursorKey is where a project's cursor is kept, and how its parts' keys begin.
func CursorKey(projectID string) string { return "files/" + projectID }

func loadCursor(sink event.Sink, projectID string) (cursor, error) {
	saved, err := sink.Cursor(CursorKey(projectID))
	var c cursor
	if json.Unmarshal(saved, &c) != nil {
		c = cursor{} // start over with a silent baseline
	}
	c.sink, c.key = sink, CursorKey(projectID)
	return c, err
}

func (c cursor) shardKey(shard int) string { return c.key + "/" + strconv.Itoa(shard) }

// shardOf keeps a folder's files together, as they tend to change together.
func shardOf(rel string) int { return int(crc32.ChecksumIEEE([]byte(path.Dir(rel))) % shards) }

func sums(files map[string]stamp) map[int]uint64 {
	byShard := map[int]uint64{}
	hash := fnv.New64a()
	var entry []byte
	for rel, s := range files {
		entry = appendEntry(entry[:0], rel, s)
		hash.Reset()
		hash.Write(entry)
		byShard[shardOf(rel)] += hash.Sum64()
	}
	return byShard
}

// differing returns the old and the new stamps of the shards that differ.
func (c cursor) differing(files map[string]stamp) (before, after map[string]stamp, err error) {
	before, after = map[string]stamp{}, map[string]stamp{}
	next := sums(files)
	for shard, sum := range c.Sums {
		if sum != next[shard] {
			saved, err := c.sink.Cursor(c.shardKey(shard))
			if err != nil {
				return nil, nil, err
			}
			readEntries(saved, before)
		}
	}
	for rel, s := range files {
		if shard := shardOf(rel); c.Sums[shard] != next[shard] {
			after[rel] = s
		}
	}
	return before, after, nil
}

// advance returns the batch that moves the cursor to t; it is empty if the cursor is there.
func (c cursor) advance(root string, t tree, now time.Time) (event.Batch, error) {
	next := cursor{Root: root, InGit: t.inGit, Time: now, Sums: sums(t.files)}
	var batch event.Batch
	if c.Root == next.Root && c.InGit == next.InGit && maps.Equal(c.Sums, next.Sums) {
		return batch, nil
	}
	var encoded [shards][]byte
	for _, rel := range slices.Sorted(maps.Keys(t.files)) {
		if shard := shardOf(rel); c.Sums[shard] != next.Sums[shard] {
			encoded[shard] = appendEntry(encoded[shard], rel, t.files[rel])
		}
	}
	for shard, entries := range encoded {
		if c.Sums[shard] != next.Sums[shard] {
			batch.SetCursor(c.shardKey(shard), entries)
		}
	}
	head, err := json.Marshal(next)
	batch.SetCursor(c.key, head)
	return batch, err
}

// An entry is a path, a zero byte and two numbers. JSON would alter a path that is not UTF-8.
func appendEntry(entries []byte, rel string, s stamp) []byte {
	entries = append(append(entries, rel...), 0)
	entries = binary.BigEndian.AppendUint64(entries, uint64(s.size))
	return binary.BigEndian.AppendUint64(entries, uint64(s.modified))
}

func readEntries(entries []byte, into map[string]stamp) {
	for {
		rel, rest, _ := bytes.Cut(entries, []byte{0})
		if len(rest) < 16 {
			return
		}
		into[string(rel)] = stamp{int64(binary.BigEndian.Uint64(rest)), int64(binary.BigEndian.Uint64(rest[8:]))}
		entries = rest[16:]
	}
}
