package ingest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxValue is the most that is read for one member or item of a document. One of
// over maxLine is still kept, and is left out only of the history.
const maxValue = 4 * maxLine

var errIncomplete = errors.New("it is not a complete JSON object")

// documentReader takes a JSON object apart, a value at a time.
type documentReader struct {
	*json.Decoder
	src     *source
	limited *io.LimitedReader
	base    int64 // what turns the decoder's offsets into the file's
}

func newDocumentReader(src *source) *documentReader {
	const byteOrderMark = "\uFEFF"
	d := &documentReader{src: src}
	if strings.HasPrefix(src.start(), byteOrderMark) {
		d.readFrom("", int64(len(byteOrderMark)))
	} else {
		d.readFrom("", 0)
	}
	return d
}

// readFrom has d read some text, and then the file from an offset.
func (d *documentReader) readFrom(text string, offset int64) {
	rest := io.NewSectionReader(d.src.file, offset, d.src.stamp.Size-offset)
	d.limited = &io.LimitedReader{R: io.MultiReader(strings.NewReader(text), rest), N: maxValue}
	d.Decoder, d.base = json.NewDecoder(d.limited), offset-int64(len(text))
}

// skipTo goes on in a list at the offset where one of its items ends.
func (d *documentReader) skipTo(offset int64) {
	// A decoder cannot seek, so a new one is led into a list by four tokens of our own.
	d.readFrom(`{"":[""`, offset)
	for range 4 {
		_, _ = d.Token()
	}
}

func (d *documentReader) offset() int64 { return d.base + d.InputOffset() }

func (d *documentReader) expect(bracket json.Delim) error {
	token, err := d.Token()
	if err == nil && token != bracket {
		return fmt.Errorf("it lacks a %q at byte %d", string(bracket), d.offset())
	}
	return d.explain(err)
}

func (d *documentReader) name() (string, error) {
	token, err := d.Token()
	name, _ := token.(string)
	return name, d.explain(err)
}

func (d *documentReader) value() (raw json.RawMessage, err error) {
	d.limited.N = maxValue
	err = d.Decode(&raw)
	return raw, d.explain(err)
}

func (d *documentReader) explain(err error) error {
	_, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case err != nil && d.limited.N == 0:
		return fmt.Errorf("a record in it is longer than %d MiB, and the rest was not read", maxValue>>20)
	case malformed || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errIncomplete
	default:
		return err
	}
}

// start returns the first bytes of a plain file, as far as they can be read.
func (s *source) start() string {
	head := make([]byte, min(s.stamp.Size, 4<<10))
	n, _ := s.file.ReadAt(head, 0)
	return string(head[:n])
}
