package ingest

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"whowaits/internal/agent"
	"whowaits/internal/history/store"
)

const bufferSize = 256 << 10

// A small compressed file must not keep us busy for ever, or fill the database. It
// may unpack to maxRatio times its size, within these bounds.
const (
	maxRatio      = 1000
	leastUnpacked = 2 * maxLine
	mostUnpacked  = 16 << 30
)

var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, bufferSize) }}

// source is an open transcript file. It reads no further than the size in its stamp, so
// that the stamp describes what was read.
type source struct {
	file     *os.File
	stamp    store.Stamp
	unpacker *zstd.Decoder // nil for a plain file
	position int64         // after decompression
}

func openSource(path string) (*source, error) {
	file, info, err := agent.Open(path)
	if err != nil {
		return nil, err
	}
	s := &source{file: file, stamp: stampOf(info)}
	if !strings.HasSuffix(strings.ToLower(path), ".zst") {
		return s, nil
	}
	s.unpacker, err = zstd.NewReader(io.NewSectionReader(file, 0, s.stamp.Size),
		zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(128<<20))
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *source) close() {
	if s.compressed() {
		s.unpacker.Close()
	}
	_ = s.file.Close()
}

func (s *source) compressed() bool { return s.unpacker != nil }

func (s *source) rewind() error {
	s.position = 0
	if !s.compressed() {
		return nil
	}
	return s.unpacker.Reset(io.NewSectionReader(s.file, 0, s.stamp.Size))
}

// Read implements io.Reader.
func (s *source) Read(p []byte) (n int, err error) {
	switch limit := min(max(maxRatio*s.stamp.Size, leastUnpacked), mostUnpacked); {
	case !s.compressed():
		n, err = io.NewSectionReader(s.file, s.position, s.stamp.Size-s.position).Read(p)
	case s.position > limit:
		err = fmt.Errorf("it unpacks to over %d MiB, and the rest was not read", limit>>20)
	default:
		n, err = s.unpacker.Read(p[:min(len(p), bufferSize)])
	}
	s.position += int64(n)
	return n, err
}

// take returns up to limit bytes, and whether more may follow. After a failure it still
// returns what came before.
func (s *source) take(limit int64, from *arena) (content []byte, more bool, err error) {
	more = s.compressed() || s.stamp.Size-s.position > limit
	if !more {
		limit = max(s.stamp.Size-s.position, 0)
	}
	content = from.take(int(limit))
	n := 0
	for n < len(content) && err == nil {
		var got int
		got, err = s.Read(content[n:])
		n += got
	}
	if errors.Is(err, io.EOF) {
		return content[:n], false, nil
	}
	return content[:n], more && err == nil, err
}

// firstLine returns the first line that is not blank, or the start of a long one. It is not
// ok until that is complete. The source must be at its start, and is so again afterwards.
func (s *source) firstLine() (line string, ok bool, err error) {
	for size := int64(4 << 10); ; size *= 4 {
		head, more, err := s.take(size, &arena{})
		line, _, complete := strings.Cut(strings.TrimLeft(string(head), padding), "\n")
		rewindErr := s.rewind()
		switch {
		case complete || len(head) >= bufferSize || !more && agent.ValidObject(line):
			return line, true, rewindErr
		case !more || rewindErr != nil:
			return "", false, cmp.Or(err, rewindErr)
		}
	}
}

// edgesAt returns the edges of what lies before a position, or none where that is not cheap.
func (s *source) edgesAt(position int64) edges {
	if s.compressed() {
		return edges{unknown: true}
	}
	n := min(position, edgeSize)
	e := edges{head: make([]byte, n), tail: make([]byte, n)}
	_, headErr := s.file.ReadAt(e.head, 0)
	_, tailErr := s.file.ReadAt(e.tail, position-n)
	e.unknown = errors.Join(headErr, tailErr) != nil
	return e
}

// arena lends the memory for what one wave reads, which the next uses again.
type arena struct {
	memory []byte
	used   int
}

func (a *arena) take(n int) []byte {
	if n > len(a.memory)-a.used {
		return make([]byte, n)
	}
	a.used += n
	return a.memory[a.used-n : a.used : a.used]
}

// reset begins a wave. Only a backlog is worth the memory.
func (a *arena) reset(backlog bool) {
	a.used = 0
	if !backlog {
		a.memory = nil
	} else if a.memory == nil {
		a.memory = make([]byte, waveBytes+leastCopy)
	}
}
