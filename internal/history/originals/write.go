package originals

import (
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

var encoders = sync.Pool{New: func() any {
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), // the options are valid
		zstd.WithWindowSize(frameSize), zstd.WithLowerEncoderMem(true))
	return e
}}

// packing is held while frames are made, so that writers who wait for the disk together
// share one encoder, and leave the other cores alone.
var packing sync.Mutex

// pack appends content as frames, which follow the mark last, and returns the last new mark.
func pack(to []byte, last mark, content []byte, edges uint32) ([]byte, mark) {
	packing.Lock()
	defer packing.Unlock()
	encoder, _ := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(encoder)
	to = slices.Grow(to, len(content)/3)
	for left := len(content); left > 0; {
		part, start := content[len(content)-left:][:min(left, frameSize)], len(to)
		to = encoder.EncodeAll(part, to)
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
func (o *Original) Append(content []byte, edges uint32) error {
	if len(content) == 0 {
		return nil
	}
	frames, last := pack(nil, mark{Content: o.Content, loose: uint32(o.loose)}, content, edges)
	if err := o.write(frames, last); err != nil {
		return err
	}
	if o.loose >= max(repackAt, o.size/8) && int64(len(frames)) < o.loose/2 {
		if err := o.repack(); err != nil {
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

// write puts frames after the last whole one. If it fails, o is as it was.
func (o *Original) write(frames []byte, last mark) (err error) {
	begin, isNew := o.begin, o.end == 0
	if isNew {
		header, err := appendHeader(nil, &o.Header)
		if err != nil {
			return err
		}
		begin, frames = int64(len(header)), append(header, frames...)
		if err := makeFolder(filepath.Dir(o.path)); err != nil {
			return err
		}
	}
	flags := os.O_WRONLY
	if isNew {
		flags |= os.O_CREATE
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
	o.Content, o.loose, o.begin, o.end = last.Content, int64(last.loose), begin, o.end+int64(len(frames))
	o.size = o.end
	return nil
}

// Move records that the transcript now lies elsewhere.
func (o *Original) Move(root, name string) error {
	moved := *o
	moved.Root, moved.Name = root, name
	if err := moved.copyTo(o.path, false); err != nil {
		return err
	}
	return o.load()
}

func (o *Original) repack() error {
	if err := o.copyTo(o.path, true); err != nil {
		return err
	}
	return o.load()
}

// copyTo writes the original, under o's header, to a file that appears whole or not at
// all. With tighten it packs the small frames at the end together.
func (o *Original) copyTo(path string, tighten bool) error {
	r, err := o.Open()
	if err != nil {
		return err
	}
	header, err := appendHeader(nil, &o.Header)
	kept, tail := r.end, []byte(nil)
	if err == nil && tighten {
		kept, tail, err = r.tightened()
	}
	if err == nil {
		err = writeDraft(path, func(draft *os.File) error {
			_, headErr := draft.Write(header)
			_, err := io.Copy(draft, io.NewSectionReader(r.file, r.begin, kept-r.begin))
			_, tailErr := draft.Write(tail)
			return errors.Join(headErr, err, tailErr)
		})
	}
	// Windows replaces no file that is open.
	if err := errors.Join(err, r.Close()); err != nil {
		_ = os.Remove(path + draftSuffix)
		return err
	}
	if err := os.Rename(path+draftSuffix, path); err != nil {
		return errors.Join(err, os.Remove(path+draftSuffix))
	}
	sys.SyncFolder(filepath.Dir(path))
	return nil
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

func writeDraft(path string, write func(*os.File) error) error {
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	draft, err := os.OpenFile(path+draftSuffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(draft), draft.Sync(), draft.Close())
}

// makeFolder makes a subfolder, and the folder of originals if need be, so that both outlast a crash.
func makeFolder(path string) error {
	err := os.Mkdir(path, 0o700)
	if errors.Is(err, fs.ErrNotExist) {
		if err = makeFolder(filepath.Dir(path)); err == nil {
			err = os.Mkdir(path, 0o700)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err == nil {
		sys.SyncFolder(filepath.Dir(path))
	}
	return err
}
