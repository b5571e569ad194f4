package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"whowaits/internal/agent"
	"whowaits/internal/store"
)

const (
	maxLine    = agent.MaxRecord
	bufferSize = 256 << 10
	edgeSize   = 16 << 10
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	buffers    = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, bufferSize) }}
)

// source is an open transcript file.
type source struct {
	file     *os.File
	stamp    store.Stamp
	unpacker *zstd.Decoder // nil for a plain file
	lines    *bufio.Reader
	position int64 // of lines, after decompression
}

func openSource(path string) (*source, error) {
	file, info, err := agent.Open(path)
	if err != nil {
		return nil, err
	}
	s := &source{file: file, stamp: stampOf(info)}
	s.lines, _ = buffers.Get().(*bufio.Reader)
	if err := s.start(); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *source) start() (err error) {
	if strings.HasSuffix(strings.ToLower(s.file.Name()), ".zst") {
		s.unpacker, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return err
		}
	}
	return s.rewind()
}

func (s *source) close() {
	if s.compressed() {
		s.unpacker.Close()
	}
	s.lines.Reset(nil)
	buffers.Put(s.lines)
	_ = s.file.Close()
}

func (s *source) compressed() bool { return s.unpacker != nil }

func (s *source) rewind() error {
	s.seek(0)
	if !s.compressed() {
		return nil
	}
	s.lines.Reset(limitUnpacked(s.unpacker, s.stamp.Size))
	return s.unpacker.Reset(io.NewSectionReader(s.file, 0, s.stamp.Size))
}

// seek reads no further than the size in the stamp, so that the stamp describes
// what was read.
func (s *source) seek(position int64) {
	s.position = position
	s.lines.Reset(io.NewSectionReader(s.file, position, s.stamp.Size-position))
}

// firstLine returns the start of the file, from its first line that is not
// blank, without consuming it. It returns "" until a line is complete.
func (s *source) firstLine() (string, error) {
	for size := 4 << 10; ; size *= 4 {
		head, err := s.peek(min(size, bufferSize))
		line, _, complete := strings.Cut(strings.TrimLeft(string(head), "\uFEFF \t\r\n"), "\n")
		switch {
		case complete || len(head) == bufferSize || err != nil && agent.ValidObject(line):
			return line, nil
		case errors.Is(err, io.EOF):
			return "", nil
		case err != nil:
			return "", err
		}
	}
}

// peek returns the first n bytes. A plain file is spared filling the buffer,
// which a resume would only throw away.
func (s *source) peek(n int) ([]byte, error) {
	if s.compressed() {
		return s.lines.Peek(n)
	}
	head := make([]byte, n)
	n, err := s.file.ReadAt(head, 0)
	return head[:n], err
}

// resume moves to the cursor, and reports whether what lies before it is still
// what was read. After an ordinary append it checks only the edges; any other
// change costs a check of every byte.
func (s *source) resume(c *store.Cursor, resized bool) (bool, error) {
	if s.position == c.Position {
		return true, nil
	}
	if !s.compressed() {
		if s.stamp.Size < c.Position {
			return false, nil
		}
		if resized && c.Path == s.file.Name() && c.Edges != 0 {
			s.seek(c.Position)
			return s.edges(c.Position) == c.Edges, nil
		}
	}
	if s.position != 0 {
		if err := s.rewind(); err != nil {
			return false, err
		}
	}
	sum := crc32.New(castagnoli)
	var err error
	if s.position, err = io.CopyN(sum, s.lines, c.Position); errors.Is(err, io.EOF) {
		return false, nil
	}
	return sum.Sum32() == c.Checksum, err
}

// reaches reports, after resume, whether the content is at least this long.
func (s *source) reaches(position int64) bool {
	return s.position >= position
}

// edges sums the first and the last bytes before position, where that is cheap.
func (s *source) edges(position int64) uint32 {
	if s.compressed() {
		return 0
	}
	var sum uint32
	var buffer [edgeSize]byte
	part := buffer[:min(position, edgeSize)]
	for _, at := range []int64{0, position - int64(len(part))} {
		if _, err := s.file.ReadAt(part, at); err != nil {
			return 0
		}
		sum = crc32.Update(sum, castagnoli, part)
	}
	return sum
}

type lineKind int

const (
	lineBlank lineKind = iota // also the rest of an oversized line
	lineRecord
	lineCorrupt
	lineOversized
)

// next returns the next line and moves c past it. A line that is still being
// written gives io.EOF and leaves c before it.
func (s *source) next(c *store.Cursor) (string, lineKind, error) {
	var whole strings.Builder
	sum, size := c.Checksum, int64(0)
	advance := func() { c.Checksum, c.Position = sum, c.Position+size }
	for {
		part, err := s.lines.ReadSlice('\n')
		atEnd := errors.Is(err, io.EOF)
		if err != nil && !atEnd && !errors.Is(err, bufio.ErrBufferFull) {
			return "", lineBlank, err
		}
		sum, size = crc32.Update(sum, castagnoli, part), size+int64(len(part))
		s.position += int64(len(part))
		switch {
		case size == 0:
			return "", lineBlank, io.EOF
		case c.Skipping || size > maxLine:
			kind := lineOversized
			if c.Skipping {
				kind = lineBlank
			}
			c.Skipping = !bytes.HasSuffix(part, []byte("\n"))
			advance()
			return "", kind, nil
		}
		whole.Write(part)
		if err != nil && !atEnd {
			continue
		}
		line := strings.TrimSpace(strings.TrimPrefix(whole.String(), "\uFEFF"))
		kind := lineCorrupt
		switch {
		case agent.ValidObject(line): // it is complete, even if its newline is yet to come
			kind = lineRecord
		case atEnd:
			return "", lineBlank, io.EOF
		case line == "":
			kind = lineBlank
		}
		advance()
		return line, kind, nil
	}
}
