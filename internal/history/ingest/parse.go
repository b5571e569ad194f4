package ingest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"whowaits/internal/agent"
	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// parsing gives records to an agent's parser.
type parsing struct {
	log     *log
	parser  agent.Parser
	batch   session.Batch
	skipped store.Skipped
	parts   *parts // nil if they are not wanted
	quoting bool   // the store can leave texts to the originals
	strayed bool   // the transcript's folder is no longer among the agent's, so its account is not known
}

func (l *log) newParsing(path, sessionID string) *parsing {
	p := &parsing{log: l, parser: l.NewParser(path, sessionID)}
	p.batch.Details.Client = l.client.Name
	return p
}

// take parses a record of the original with this number, or with zero of none.
func (p *parsing) take(r record, original int) {
	b := &p.batch
	switch had, unknown := len(b.Messages), b.Unknown; {
	case r.kind == corruptRecord:
		p.skipped.Corrupt++
	case r.kind == oversizedRecord:
		p.skipped.Oversized++
		b.Add(session.Message{Kind: session.Notice, Text: fmt.Sprintf("A record of over %d MiB was left out here", maxLine>>20)})
	case agent.Crowded(r.text):
		p.skipped.Oversized++
		b.Add(agent.CrowdedNotice())
	case !agent.Guard(b, func() { p.parse(r.text) }):
		p.skipped.Failed++
	default:
		p.skipped.Unknown += b.Unknown - unknown
		if p.quoting && original != 0 {
			quote(b.Messages[had:], r, original)
		}
	}
}

// result returns the batch, with the usage windows given to the account of the log's folder.
func (p *parsing) result() session.Batch {
	if p.strayed {
		p.batch.Limits = nil
	}
	for i := range p.batch.Limits {
		p.batch.Limits[i].Folder = p.log.client.Folder
	}
	return p.batch
}

// takeLines is eachRecord for lines that lie in no original.
func (p *parsing) takeLines(from io.Reader, at *readPosition, limit int64) error {
	return p.log.eachRecord(from, at, limit, func(r record) error { p.take(r, 0); return nil })
}

// keyOf is Log.Key, for any log and any record.
func (l *log) keyOf(text string) (id string, at session.Time) {
	if l.Key != nil && !agent.Crowded(text) {
		agent.Guard(&session.Batch{}, func() { id, at = l.Key(text) })
	}
	return id, at
}

// fillSpills gives their whole texts to the messages of which the transcript has only the
// start. A file that it reads for that is kept too.
func (p *parsing) fillSpills(kept *originals.Session, transcript *originals.Header) error {
	for _, spill := range p.batch.Spills {
		content, err := kept.Attached(spill.Name)
		if errors.Is(err, fs.ErrNotExist) {
			content, err = p.log.readSpill(transcript, spill.Name), nil
			if len(content) > 0 {
				err = kept.Attach(originals.Header{Agent: transcript.Agent, Name: spill.Name}, content)
			}
		}
		if err != nil {
			return err
		}
		if m := &p.batch.Messages[spill.Message]; len(content) > 0 {
			m.Text, m.Quote = session.Clean(string(content)), nil
		}
	}
	p.batch.Spills = nil
	return nil
}

// readSpill returns nothing unless name is a regular file in the session's own folder, reached
// through no link. The name is a tool's output, and so may be anything.
func (l *log) readSpill(transcript *originals.Header, name string) []byte {
	if l.Spills == nil || !filepath.IsLocal(name) || name != filepath.Base(name) {
		return nil
	}
	folder := filepath.Join(transcript.Root, filepath.FromSlash(l.Spills(transcript.Name)))
	wanted := filepath.Join(folder, name)
	// Users do link the folders that hold transcripts.
	for above, trusted := wanted, filepath.Dir(transcript.Source()); !sys.Within(trusted, above); above = filepath.Dir(above) {
		if info, err := os.Lstat(above); err != nil || info.Mode()&fs.ModeSymlink != 0 {
			return nil
		}
	}
	file, _, err := agent.Open(wanted)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxLine))
	if err != nil {
		return nil
	}
	return content
}

// nameOf returns the path of one of l's files below its root, as an original's header has it.
func (l *log) nameOf(file string) string {
	rel, _ := filepath.Rel(l.Root, file) // the file was found there
	return session.Clean(path.Clean(filepath.ToSlash(rel)))
}
