package hook

import (
	"bytes"
	"os"
)

// maxGrowth is how much of what a transcript has gained is looked through.
const maxGrowth = 4 << 20

// compacted reports whether Gemini CLI has put a new summary in place of the
// conversation. Its PreCompress event does not tell: it fires before every
// turn, whether anything is then compressed or not.
func (s *state) compacted(transcript string) bool {
	info, err := os.Stat(transcript)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	from := max(min(s.Read, info.Size()), info.Size()-maxGrowth)
	s.Read = info.Size()
	file, err := os.Open(transcript)
	if err != nil {
		return false
	}
	defer file.Close()
	gained := make([]byte, s.Read-from)
	n, _ := file.ReadAt(gained, from) // it may have been replaced meanwhile
	end := bytes.LastIndex(gained[:n], []byte("</state_snapshot>"))
	if end < 0 {
		return false
	}
	// The history is written again whenever an old message changes.
	line := gained[bytes.LastIndexByte(gained[:end], '\n')+1 : end]
	known := s.Summary
	s.Summary = key(string(line[max(0, bytes.LastIndex(line, []byte("<state_snapshot>"))):]))
	return s.Summary != known
}
