package originals

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"whowaits/internal/sys"
)

const (
	// A running session adds a line at a time, which packs badly. Frames with less content
	// than smallFrame are packed again once they take repackAt bytes, and an eighth of the file.
	smallFrame = 64 << 10
	repackAt   = 16 << 10

	// Complete stands as the edges of what has no file to be compared with. Only the last frame of an Append carries it.
	Complete = 1
)

// encoders has one more than the threads of low priority can hold, so an urgent write never waits for those.
var encoders = sync.OnceValue(func() *zstd.Encoder {
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(sys.GentleThreads()+1), // the options are valid
		zstd.WithWindowSize(frameSize), zstd.WithLowerEncoderMem(true))
	return e
})

// pack appends content as frames, which follow the mark last, and returns the last new mark.
func pack(to []byte, last mark, content []byte, edges uint32) ([]byte, mark) {
	to = slices.Grow(to, len(content)/3)
	for left := len(content); left > 0; {
		part, start := content[len(content)-left:][:min(left, frameSize)], len(to)
		to = encoders().EncodeAll(part, to)
		last.Length, last.Checksum, last.Edges = last.Length+int64(len(part)), Checksum(last.Checksum, part), 0
		last.packed = uint32(len(to) - start)
		last.loose += last.packed + markSize
		if len(part) >= smallFrame {
			last.loose = 0
		}
		left -= len(part)
		if left == 0 {
			last.Edges = edges
		}
		to = appendMark(to, last)
	}
	return to, last
}

// Append adds content. edges is whatever helps the writer to know the file again.
func (o *Original) Append(content []byte, edges uint32) error { return o.Pack(content, edges)() }

// Pack does the part of Append that needs the processor, and returns the part that waits for
// the disk. Nothing else may be done with o between the two.
func (o *Original) Pack(content []byte, edges uint32) (write func() error) {
	if len(content) == 0 {
		return func() error { return nil }
	}
	var header []byte
	if o.end == 0 {
		header = o.encode()
		o.begin = int64(len(header))
	}
	frames, last := pack(header, mark{Content: o.Content, loose: uint32(o.loose)}, content, edges)
	return func() error { return o.appendFrames(frames, last) }
}

func (o *Original) appendFrames(frames []byte, last mark) error {
	if err := o.write(frames, last); err != nil {
		return err
	}
	if o.loose >= max(repackAt, o.size/8) && int64(len(frames)) < o.loose/2 {
		if err := o.rewrite(o.Header, true); err != nil {
			slog.Debug("cannot pack an original more tightly", "path", o.path, "error", err)
		}
	}
	return nil
}

// AppendLines is Append for whole lines. If a crash has left half a line, they begin after it.
func (o *Original) AppendLines(lines []byte) error {
	if len(lines) > 0 && o.Length > 0 && o.Edges != Complete {
		lines = append([]byte("\n"), lines...)
	}
	return o.Append(lines, Complete)
}

// MarkDamaged records that a Reader has found a part of o to be lost.
func (o *Original) MarkDamaged() error {
	last := mark{Content: o.Content}
	last.Damaged = true
	return o.write(appendMark(nil, last), last)
}

// write puts frames after the last whole one, or begins the file with them. If it fails, o holds what it did.
func (o *Original) write(frames []byte, last mark) error {
	isNew, flags := o.end == 0, os.O_WRONLY
	if isNew {
		flags |= os.O_CREATE
		if err := makeFolder(filepath.Dir(o.path)); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(o.path, flags, 0o600)
	if err != nil {
		return err
	}
	if o.size > o.end {
		err = file.Truncate(o.end)
	}
	if err == nil {
		_, err = file.WriteAt(frames, o.end)
	}
	if err == nil {
		err = file.Sync()
	}
	if err != nil {
		_ = file.Truncate(o.end) // or else the next write does
	}
	if err := errors.Join(err, file.Close()); err != nil {
		if isNew {
			_ = os.Remove(o.path)
		}
		return err
	}
	if isNew {
		sys.SyncFolder(filepath.Dir(o.path))
	}
	o.Content, o.loose, o.end = last.Content, int64(last.loose), o.end+int64(len(frames))
	o.size = o.end
	return nil
}

// Move records that the transcript now lies elsewhere.
func (o *Original) Move(root, name string) error {
	moved := o.Header
	moved.Root, moved.Name = root, name
	return o.rewrite(moved, false)
}

// rewrite replaces the file, whole or not at all, by one with this header and the same
// content. With tighten it packs the small frames at the end together.
func (o *Original) rewrite(h Header, tighten bool) error {
	draft := o.path + draftSuffix
	err := o.writeDraft(draft, h, tighten)
	if err == nil {
		err = sys.Replace(draft, o.path)
	}
	if err != nil {
		_ = os.Remove(draft)
		return err
	}
	sys.SyncFolder(filepath.Dir(o.path))
	return o.load()
}

func (o *Original) writeDraft(path string, h Header, tighten bool) error {
	r, err := o.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	kept, tail := r.end, []byte(nil)
	if tighten {
		if kept, tail, err = r.tightened(); err != nil {
			return err
		}
	}
	draft, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(draft, io.MultiReader(bytes.NewReader(h.encode()), io.NewSectionReader(r.file, r.begin, kept-r.begin), bytes.NewReader(tail)))
	return errors.Join(err, draft.Sync(), draft.Close())
}

// tightened returns where the small frames at the end begin, and their content in large ones.
func (r *Reader) tightened() (kept int64, tail []byte, err error) {
	last, err := markBefore(r.file, r.begin, r.end-r.loose)
	if err != nil {
		return 0, nil, err
	}
	content, err := io.ReadAll(r.From(last.Length))
	if err != nil {
		return 0, nil, err
	}
	kept, last.loose, last.Damaged = last.end, 0, r.Damaged
	tail, last = pack(nil, last, content, r.Edges)
	if r.Lost || last.Content != r.Content {
		return 0, nil, errors.New("it is damaged")
	}
	if last.loose >= repackAt/2 { // it is not to be packed again at the next line
		last.loose = 0
		tail = appendMark(tail[:len(tail)-markSize], last)
	}
	return kept, tail, nil
}

// makeFolder makes a subfolder, and the folder of originals if need be, so that both outlast a crash.
func makeFolder(path string) error {
	err := os.Mkdir(path, 0o700)
	if errors.Is(err, fs.ErrNotExist) {
		if err := makeFolder(filepath.Dir(path)); err != nil {
			return err
		}
		err = os.Mkdir(path, 0o700)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err == nil {
		sys.SyncFolder(filepath.Dir(path))
	}
	return err
}
