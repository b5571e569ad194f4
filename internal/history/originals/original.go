package originals

import (
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// Kind is the form of an original's content.
type Kind string

// The kinds.
const (
	Lines      Kind = "lines"      // an agent's JSON Lines file
	Document   Kind = "document"   // an agent's JSON file, which it rewrites whole
	Rows       Kind = "rows"       // rows of an agent's database, one to a line
	Messages   Kind = "messages"   // a conversation that has no transcript, in our own lines
	Attachment Kind = "attachment" // a file that a transcript refers to
)

// Header says where an original came from. Its JSON is a stored format.
type Header struct {
	Session string `json:"session"`
	Kind    Kind   `json:"kind"`
	// Agent is the one whose parser reads it; empty for Messages.
	Agent string `json:"agent,omitempty"`
	// Name is the file's slash-separated path below Root, where the agent keeps its transcripts.
	Root string `json:"root,omitempty"`
	Name string `json:"name,omitempty"`
	// Directory is where the session ran, which some transcripts leave to a file beside them.
	Directory string `json:"directory,omitempty"`
	// Begun is when we began this copy, and Modified when the file had last changed by then.
	Begun    session.Time `json:"begun"`
	Modified session.Time `json:"modified"`
}

// Source returns the path of the file that was last read into the original.
func (h *Header) Source() string { return filepath.Join(h.Root, filepath.FromSlash(h.Name)) }

// Original is one transcript, as far as it has been read.
type Original struct {
	Header
	Content
	Number int // among those of its session, from 1

	path  string
	size  int64 // of the file
	begin int64 // where its header ends
	end   int64 // where its last whole frame ends; what follows was torn by a crash
	loose int64 // the bytes of the small frames at the end
}

// Content describes what an original holds.
type Content struct {
	Length   int64
	Checksum uint32 // see Checksum
	// Edges is what the writer gave with the last bytes, or zero.
	Edges uint32
	// Damaged says that a part is lost, so that nothing may continue it.
	Damaged bool
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum returns the checksum of some bytes, given that of those before them.
func Checksum(before uint32, more []byte) uint32 { return crc32.Update(before, castagnoli, more) }

// Sum reads up to limit bytes, and returns their checksum and their number.
func Sum(from io.Reader, limit int64) (checksum uint32, n int64, err error) {
	sum := crc32.New(castagnoli)
	n, err = io.CopyN(sum, from, limit)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return sum.Sum32(), n, err
}

// Path returns where the original lies.
func (o *Original) Path() string { return o.path }

func (o *Original) load() error {
	file, err := sys.Open(o.path)
	if err != nil {
		return err
	}
	defer file.Close()
	return o.loadFrom(file)
}

func (o *Original) loadFrom(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	o.size = info.Size()
	if o.begin, err = readHeader(file, o.size, &o.Header); err != nil {
		return err
	}
	last, err := markBefore(file, o.begin, o.size)
	o.Content, o.end, o.loose = last.Content, last.end, int64(last.loose)
	return err
}

// SumOf returns the checksum of the first n bytes, of which there must be so many.
func (o *Original) SumOf(n int64) (uint32, error) {
	if n == o.Length && !o.Damaged {
		return o.Checksum, nil
	}
	return o.readSum(n)
}

func (o *Original) readSum(n int64) (uint32, error) {
	r, err := o.Open()
	if err != nil {
		return 0, err
	}
	defer r.Close()
	sum, _, err := Sum(r.From(0), n)
	return sum, err
}
