package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/history/originals"
)

const maxLine = agent.MaxRecord

// readPosition is how far some lines have been read.
type readPosition struct {
	position int64
	checksum uint32 // of every byte before position
	skipping bool   // position lies inside a line that is too long
}

// record is what a transcript has on one line, or the part of a torn line that is whole.
type record struct {
	text   string
	offset int64 // of text, in its original
	kind   recordKind
}

type recordKind uint8

const (
	wholeRecord recordKind = iota // one JSON object
	corruptRecord
	oversizedRecord // it has no text
)

// allRecords visits the records of a whole transcript, until visit returns io.EOF. It
// returns the end of the last line that it read.
func (l *log) allRecords(from io.Reader, kind originals.Kind, visit func(record) error) (end readPosition, err error) {
	if kind == originals.Document {
		document, err := io.ReadAll(from)
		for _, r := range l.split(string(document)) {
			if visit(r) != nil {
				break
			}
		}
		return end, err
	}
	err = l.eachRecord(from, &end, math.MaxInt64, visit)
	if errors.Is(err, io.EOF) {
		return end, nil
	}
	return end, err
}

// eachRecord visits the records of the lines that follow p, and moves p past each. It stops
// once p has passed limit, which gives nil, or no complete line is left, which gives io.EOF.
func (l *log) eachRecord(from io.Reader, p *readPosition, limit int64, visit func(record) error) error {
	lines, inMemory := from.(lineReader)
	if !inMemory {
		buffer, _ := buffers.Get().(*bufio.Reader)
		buffer.Reset(from)
		defer func() { buffer.Reset(nil); buffers.Put(buffer) }()
		lines = buffer
	}
	for p.position < limit {
		r, err := nextLine(lines, p)
		switch {
		case err != nil:
		case r.kind == corruptRecord:
			for _, part := range l.untear(r) {
				if err == nil {
					err = visit(part)
				}
			}
		case r.text != "" || r.kind == oversizedRecord:
			err = visit(r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lineReader is a bufio.Reader, or what behaves as one.
type lineReader interface {
	ReadSlice(delimiter byte) ([]byte, error)
}

// memoryLines is a lineReader for bytes that need no buffer.
type memoryLines struct{ *bytes.Buffer }

func linesOf(content []byte) memoryLines { return memoryLines{bytes.NewBuffer(content)} }

func (m memoryLines) ReadSlice(delimiter byte) ([]byte, error) {
	if i := bytes.IndexByte(m.Bytes(), delimiter); i >= 0 {
		return m.Next(i + 1), nil
	}
	return m.Next(m.Len()), io.EOF
}

// nextLine returns the next line and moves p past it. A blank one, and the rest of one that is
// too long, have no text. A line that is still being written gives io.EOF and leaves p before it.
func nextLine(lines lineReader, p *readPosition) (record, error) {
	var whole strings.Builder
	next := *p
	for {
		part, err := lines.ReadSlice('\n')
		atEnd := errors.Is(err, io.EOF)
		if err != nil && !atEnd && !errors.Is(err, bufio.ErrBufferFull) {
			return record{}, err
		}
		next.checksum, next.position = originals.Checksum(next.checksum, part), next.position+int64(len(part))
		switch size := next.position - p.position; {
		case size == 0:
			return record{}, io.EOF
		case p.skipping || size > maxLine:
			r := record{offset: p.position}
			if !p.skipping {
				r.kind = oversizedRecord
			}
			next.skipping = !bytes.HasSuffix(part, []byte("\n"))
			*p = next
			return r, nil
		}
		whole.Write(part)
		if err != nil && !atEnd {
			continue
		}
		r := record{whole.String(), p.position, wholeRecord}.trimmed()
		switch {
		case agent.ValidObject(r.text): // it is complete, even if its newline is yet to come
		case atEnd:
			return record{}, io.EOF
		case r.text != "":
			r.kind = corruptRecord
		}
		*p = next
		return r, nil
	}
}

// padding is what may lie around a record. A crash leaves zeros in a file.
const padding = "\uFEFF \t\r\n\x00"

func (r record) trimmed() record {
	rest := strings.TrimLeft(r.text, padding)
	r.offset += int64(len(r.text) - len(rest))
	r.text = strings.TrimRight(rest, padding)
	return r
}

func (r record) slice(from, to int) record {
	r.text, r.offset = r.text[from:to], r.offset+int64(from)
	return r.trimmed()
}
