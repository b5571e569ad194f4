package api

import (
	"context"
	"errors"
	"io"
	"iter"
	"log/slog"
	"mime"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"whowaits/internal/auth"
	"whowaits/internal/history/export"
	"whowaits/internal/history/store"
	"whowaits/internal/server/stream"
	"whowaits/internal/session"
)

func describeExport(document *huma.OpenAPI) {
	file := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	document.Paths["/api/agents/{id}/export"].Get.Responses["200"] = &huma.Response{
		Description: "The file, streamed. JSON is {redacted, session, subagents, messages, subagent_conversations}. A failure midway breaks the connection.",
		Content: map[string]*huma.MediaType{
			"text/markdown": file, "text/html": file, "application/json": {Schema: &huma.Schema{Type: huma.TypeObject}},
			"application/octet-stream": file, "application/zip": file,
		},
	}
}

// downloadStall is long, since the reader may be a person with a pager.
const downloadStall = 10 * time.Minute

type exportInput struct {
	IDPath
	Format string `query:"format" enum:"md,markdown,json,html,original,zip" default:"md" doc:"original and zip are the agent's own files, and need an operator"`
	Redact bool   `query:"redact" doc:"Hide the secrets that can be recognised. It is refused with original and zip"`
}

func (a *API) exportSession(ctx context.Context, in *exportInput) (*huma.StreamResponse, error) {
	format, _ := export.ParseFormat(in.Format) // huma has checked it
	prepare := a.rendered
	if format.Raw() {
		prepare = a.raw
	}
	name, write, err := prepare(ctx, in, format)
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(c huma.Context) {
		_, w := humago.Unwrap(c)
		w.Header().Set("Content-Type", format.ContentType())
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
		to := &stream.Writer{To: w, Limit: downloadStall}
		if err := write(to); err != nil {
			if ctx.Err() == nil && !to.ReaderLeft {
				slog.Error("cannot finish an export", "error", err)
			}
			panic(http.ErrAbortHandler) // the only way left to say that the file is not whole
		}
	}}, nil
}

// raw prepares the agent's own files. They hold more than a read-only device can otherwise see.
func (a *API) raw(ctx context.Context, in *exportInput, format export.Format) (name string, write func(io.Writer) error, err error) {
	if !deviceOf(ctx).Role.Allows(auth.Operator) {
		return "", nil, newError(http.StatusForbidden, "read_only", "a read-only device may not have originals, which hold system prompts and more")
	}
	if in.Redact {
		return "", nil, newError(http.StatusBadRequest, "cannot_redact", "an original is the agent's own bytes, and cannot be redacted; use md, json or html")
	}
	a.catchUp(ctx)
	prepare := a.Takeout.Original
	if format == export.Zip {
		prepare = a.Takeout.Zip
	}
	file, err := prepare(ctx, in.ID)
	if err != nil {
		return "", nil, err
	}
	record, err := a.Store.Record(ctx, in.ID)
	return export.FileName(&record.Session, file.Extension), file.Write, err
}

func (a *API) rendered(ctx context.Context, in *exportInput, format export.Format) (name string, write func(io.Writer) error, err error) {
	document, err := a.document(ctx, in.ID)
	if err != nil {
		return "", nil, err
	}
	if in.Redact {
		document = document.Redacted()
	}
	return export.FileName(&document.Session, string(format)), func(w io.Writer) error { return document.Write(w, format) }, nil
}

// document returns a session as it is now. What it says later is left out.
func (a *API) document(ctx context.Context, id string) (*export.Document, error) {
	connected := a.Hub.Connected()
	a.catchUp(ctx)
	record, err := a.Store.Record(ctx, id)
	if err != nil {
		return nil, err
	}
	family, err := a.family(ctx, &record.Session)
	if err != nil {
		return nil, err
	}
	d := &export.Document{
		Prices:       a.Prices,
		Conversation: export.Conversation{Session: record.Session, Messages: a.allMessages(ctx, &record.Session, true)},
		SessionJSON: func(s *session.Session) any {
			out := a.sessionOf(s, connected[s.ID])
			if s.ID == id {
				out.WithSubagents = family
			}
			return out
		},
		MessageJSON: func(s *session.Session, m *session.Numbered) any { return messageOf(m, s.Inherited) },
	}
	subagents, err := a.Store.Descendants(ctx, id)
	for i := range subagents { // what one copied from its parent is in the file already
		d.Subagents = append(d.Subagents, export.Conversation{Session: subagents[i], Messages: a.allMessages(ctx, &subagents[i], false)})
	}
	return d, err
}

// allMessages reads a page at a time, so that a slow reader holds no transaction open.
func (a *API) allMessages(ctx context.Context, s *session.Session, inherited bool) iter.Seq2[session.Numbered, error] {
	return func(yield func(session.Numbered, error) bool) {
		filter := store.MessageFilter{SessionID: s.ID, Limit: 1000, Until: s.Messages, Inherited: inherited}
		for more := s.Messages > 0; more; {
			page, err := a.Store.Messages(ctx, filter)
			if err == nil && page.Session.Messages < s.Messages {
				err = errors.New("the session was rewritten meanwhile")
			}
			if err != nil {
				yield(session.Numbered{}, err)
				return
			}
			for _, m := range page.Messages {
				filter.Cursor = m.Seq
				if !yield(m, nil) {
					return
				}
			}
			more = page.More
		}
	}
}
