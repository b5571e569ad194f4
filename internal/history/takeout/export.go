package takeout

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"time"

	"whowaits/internal/history/ingest"
	"whowaits/internal/history/originals"
	"whowaits/internal/session"
)

// Download is a file to be streamed.
type Download struct {
	Extension string // with no dot
	Write     func(io.Writer) error
}

// exportable returns what is kept of a session, or a refusal if that is nothing.
func (o *Takeout) exportable(ctx context.Context, id string) (sessionCopy, error) {
	s, err := o.current(ctx, id)
	if err != nil {
		return sessionCopy{}, err
	}
	h, err := o.sessionCopy(id)
	switch {
	case err != nil || len(h.kept.Originals) > 0:
	case s.Machine.ID != o.MachineID:
		err = session.Refuse(session.Conflict, "no_original", "this session's original is on another machine, %s; export it there", s.Machine.Name)
	default:
		err = session.Refuse(session.Conflict, "no_original", "no original of this session is kept yet; export it in another format")
	}
	return h, err
}

// Original returns a session's transcripts, one after another. Of a session that has
// none, it returns our own lines.
func (o *Takeout) Original(ctx context.Context, id string) (Download, error) {
	h, err := o.exportable(ctx, id)
	if err != nil {
		return Download{}, err
	}
	all := h.transcripts
	if len(all) == 0 {
		all = append(all, h.own)
	}
	return Download{extensionOf(all[len(all)-1]), func(w io.Writer) error { return ingest.WriteAll(w, all) }}, nil
}

func extensionOf(t *ingest.Transcript) string {
	return map[originals.Kind]string{
		originals.Lines: "jsonl", originals.Document: "json", originals.Rows: "rows.jsonl", originals.Messages: "whowaits.jsonl",
	}[t.Kind]
}

// Zip returns every file that is kept of a session and of its subagents, under the agent's own names.
func (o *Takeout) Zip(ctx context.Context, id string) (Download, error) {
	top, err := o.exportable(ctx, id)
	if err != nil {
		return Download{}, err
	}
	subagents, err := o.subagents(ctx, id)
	if err != nil {
		return Download{}, err
	}
	var files []file
	for _, h := range append([]sessionCopy{top}, subagents...) {
		attachments, err := h.attachments()
		if err != nil {
			return Download{}, err
		}
		if h.own != nil {
			h.transcripts = append(h.transcripts, h.own)
		}
		for _, t := range h.transcripts {
			if h.kept != top.kept && t.Kind == originals.Lines && slices.ContainsFunc(top.transcripts, func(own *ingest.Transcript) bool { return own.Source() == t.Source() }) {
				continue // a subagent's part of the session's own file
			}
			f := fileOf(t)
			if !t.IsFile() || !isPlain(f.name) {
				f.name = string(originals.KeyOf(h.kept.ID)) + "." + extensionOf(t)
			}
			files = append(files, f)
		}
		for _, a := range attachments {
			if !isPlain(a.name) {
				a.name = path.Base(a.name)
			}
			files = append(files, a)
		}
	}
	return Download{"zip", func(w io.Writer) error { return writeZip(w, files) }}, nil
}

func (o *Takeout) subagents(ctx context.Context, id string) ([]sessionCopy, error) {
	sessions, err := o.Store.Descendants(ctx, id)
	if err != nil {
		return nil, err
	}
	all := make([]sessionCopy, len(sessions))
	for i := range sessions {
		if all[i], err = o.sessionCopy(sessions[i].ID); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func writeZip(w io.Writer, files []file) error {
	archive, taken := zip.NewWriter(w), map[string]int{}
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: time.UnixMilli(int64(f.modified))}
		taken[f.name]++
		if taken[f.name] > 1 {
			header.Name = fmt.Sprintf("%s.%d", f.name, taken[f.name])
		}
		header.SetMode(0o600)
		entry, err := archive.CreateHeader(header)
		if err == nil {
			err = f.write(entry)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}
