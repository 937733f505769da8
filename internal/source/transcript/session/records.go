package session

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unsafe"

	"github.com/valyala/fastjson"
)

// Key makes an id from content, for records that have none.
func Key(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

// String returns the string at a path of keys, or "". One of over a MiB loses
// its middle, as nothing is kept or judged but the start and the end.
func String(v *fastjson.Value, keys ...string) string { return strings.Clone(View(v, keys...)) }

// View is String without the copy, for bulky output. It holds only until its
// parser is used again, so no part of it may be kept.
func View(v *fastjson.Value, keys ...string) string {
	const half = 512 << 10
	text := v.GetStringBytes(keys...)
	if len(text) > 2*half {
		return string(text[:half]) + "\n" + string(text[len(text)-half:])
	}
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// Text returns content that is a string, or a list of parts with text.
func Text(content *fastjson.Value) string {
	parts := content.GetArray()
	if parts == nil {
		return String(content)
	}
	var texts []string
	for _, part := range parts {
		if text := String(part, "text"); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

// Between returns the text between the first open and the next end, or "".
func Between(text, open, end string) string {
	_, rest, _ := strings.Cut(text, open)
	inner, _, _ := strings.Cut(rest, end)
	return inner
}
