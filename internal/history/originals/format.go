package originals

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
)

// A file is a header, and then frames of content, each followed by a mark. Headers and
// marks are zstd's skippable frames: a magic number and a length, and then that many
// bytes. A header holds JSON. A mark holds, in little-endian order,
//
//	uint32  the size of the frame before it
//	uint64  the length of the content so far
//	uint32  the CRC-32C of that content
//	uint32  Content.Edges
//	uint32  the size of the small frames that end here, with their marks
//	uint32  flags: 1 is Content.Damaged
//	uint32  the CRC-32C of the mark up to here
//
// So the end of a file says what all of it holds, and any part is found from there.
const (
	headerMagic = "\x5a\x2a\x4d\x18"
	markMagic   = "\x5b\x2a\x4d\x18\x20\x00\x00\x00"
	markSize    = 40
	maxHeader   = 64 << 10

	// frameSize is the most content in a frame, and so what reading one byte may cost.
	frameSize = 256 << 10
)

// ErrNoHeader says that a file does not begin as an original does.
var ErrNoHeader = errors.New("it has no header")

var little = binary.LittleEndian

func (h *Header) encode() []byte {
	text, _ := json.Marshal(h) // it holds only strings and numbers
	return append(little.AppendUint32([]byte(headerMagic), uint32(len(text))), text...)
}

// readHeader returns where the header ends.
func readHeader(file io.ReaderAt, size int64, h *Header) (int64, error) {
	var start [8]byte
	if size < int64(len(start)) {
		return 0, ErrNoHeader
	}
	if _, err := file.ReadAt(start[:], 0); err != nil {
		return 0, err
	}
	length := int64(little.Uint32(start[4:]))
	if string(start[:4]) != headerMagic || length > min(maxHeader, size-8) {
		return 0, ErrNoHeader
	}
	text := make([]byte, length)
	if _, err := file.ReadAt(text, 8); err != nil {
		return 0, err
	}
	if json.Unmarshal(text, h) != nil {
		return 0, ErrNoHeader
	}
	return 8 + length, nil
}

type mark struct {
	Content
	packed, loose uint32
	end           int64 // where it ends in the file
}

func appendMark(to []byte, m mark) []byte {
	var flags uint32
	if m.Damaged {
		flags = 1
	}
	start := len(to)
	to = little.AppendUint64(little.AppendUint32(append(to, markMagic...), m.packed), uint64(m.Length))
	for _, field := range []uint32{m.Checksum, m.Edges, m.loose, flags} {
		to = little.AppendUint32(to, field)
	}
	return little.AppendUint32(to, Checksum(0, to[start:]))
}

func parseMark(b []byte) (m mark, ok bool) {
	if len(b) < markSize || string(b[:8]) != markMagic || little.Uint32(b[36:]) != Checksum(0, b[:36]) {
		return m, false
	}
	m.packed, m.Length, m.Checksum = little.Uint32(b[8:]), int64(little.Uint64(b[12:])), little.Uint32(b[20:])
	m.Edges, m.loose, m.Damaged = little.Uint32(b[24:]), little.Uint32(b[28:]), little.Uint32(b[32:])&1 != 0
	return m, m.Length >= 0
}

// markBefore returns the last sound mark between two offsets in a file. It is at the very
// end, unless a crash or the disk has spoilt that one. With none, it is a mark of nothing.
func markBefore(file io.ReaderAt, low, high int64) (mark, error) {
	for window := int64(markSize); high-low >= markSize; window = frameSize {
		from := max(high-window, low)
		part := make([]byte, high-from)
		if _, err := file.ReadAt(part, from); err != nil {
			return mark{}, err
		}
		for at := len(part); ; {
			at = bytes.LastIndex(part[:at], []byte(markMagic))
			if at < 0 {
				break
			}
			if m, ok := parseMark(part[at:]); ok {
				m.end = from + int64(at) + markSize
				return m, nil
			}
		}
		high = from + markSize - 1
	}
	return mark{end: low}, nil
}
