package originals

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"sort"
	"strconv"
	"sync"

	"github.com/klauspost/compress/zstd"

	"whowaits/internal/sys"
)

var decoders = sync.Pool{New: func() any {
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(2*frameSize)) // the options are valid
	return d
}}

// frames holds the buffers of closed Readers, since a search opens thousands.
var frames = sync.Pool{New: func() any { return &frameBuffers{} }}

type frameBuffers struct{ packed, plain []byte }

// Reader reads an original as it was when opened. A part that is damaged reads as line
// breaks, so that the rest keeps its offsets. It is not safe for concurrent use.
type Reader struct {
	Original
	// Lost says that a read has met damage.
	Lost bool

	file   *os.File
	marks  []mark // from the last one back, as far as reads have needed
	packed []byte
	plain  []byte // the frame that was read last
	start  int64  // where that begins in the content
}

// Open returns a reader of all that has been appended to o.
func (o *Original) Open() (*Reader, error) { return open(o.path, o.Number) }

// Open returns a reader of one original of a session.
func (f Folder) Open(sessionID string, number int) (*Reader, error) {
	return open(f.path(KeyOf(sessionID), strconv.Itoa(number)), number)
}

func open(path string, number int) (*Reader, error) {
	file, err := sys.Open(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{Original: Original{Number: number, path: path}, file: file}
	if err := r.loadFrom(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return r, nil
}

// Close closes the file.
func (r *Reader) Close() error {
	if r.plain != nil {
		frames.Put(&frameBuffers{r.packed, r.plain})
		r.packed, r.plain = nil, nil
	}
	return r.file.Close()
}

// From returns the content from an offset to the end.
func (r *Reader) From(offset int64) io.Reader { return io.NewSectionReader(r, offset, r.Length-offset) }

// ReadAt implements io.ReaderAt for the content.
func (r *Reader) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		if at < 0 || at >= r.Length {
			return n, io.EOF
		}
		if at < r.start || at >= r.start+int64(len(r.plain)) {
			if err := r.unpack(at); err != nil {
				return n, err
			}
		}
		n += copy(p[n:], r.plain[at-r.start:])
	}
	return n, nil
}

// unpack makes plain hold the byte at an offset.
func (r *Reader) unpack(offset int64) error {
	if err := r.findMarks(offset); err != nil {
		return err
	}
	i := sort.Search(len(r.marks), func(i int) bool { return r.marks[i].Length <= offset })
	before, after := r.marks[i], r.marks[i-1]
	if r.plain == nil {
		b, _ := frames.Get().(*frameBuffers)
		r.packed, r.plain = b.packed, b.plain
	}
	r.start, r.plain = before.Length, r.plain[:0]
	if size := int(after.packed); size <= 2*frameSize && after.end-markSize-int64(size) >= before.end {
		r.packed = slices.Grow(r.packed[:0], size)[:size]
		if _, err := r.file.ReadAt(r.packed, after.end-markSize-int64(size)); err != nil {
			return err
		}
		decoder, _ := decoders.Get().(*zstd.Decoder)
		defer decoders.Put(decoder)
		if plain, err := decoder.DecodeAll(r.packed, r.plain); err == nil && after.Length-int64(len(plain)) >= before.Length {
			// If the mark before it is lost, so is the frame before that.
			r.start, r.plain = after.Length-int64(len(plain)), plain
			if offset >= r.start && len(plain) > 0 {
				return nil
			}
			after.Length = r.start
		}
	}
	r.Lost, r.start, r.plain = true, offset, bytes.Repeat([]byte{'\n'}, int(min(after.Length-offset, frameSize)))
	return nil
}

// findMarks goes back until it has a mark at or before an offset in the content.
func (r *Reader) findMarks(offset int64) error {
	for high := r.end; len(r.marks) == 0 || r.marks[len(r.marks)-1].Length > offset; {
		if len(r.marks) > 0 {
			earliest := r.marks[len(r.marks)-1]
			high = earliest.end - markSize - int64(earliest.packed)
		}
		m, err := markBefore(r.file, r.begin, high)
		if err != nil {
			return err
		}
		if len(r.marks) > 0 { // a search needs them in order, whatever the file says
			m.Length = min(m.Length, r.marks[len(r.marks)-1].Length)
		} else if m.Length != r.Length {
			return io.ErrUnexpectedEOF
		}
		r.marks = append(r.marks, m)
	}
	return nil
}
