package ingest

import (
	"bytes"
	"encoding/json"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"whowaits/internal/agent"
)

// isJournal reports whether the originals of t hold the changes to a document.
func (t *Transcript) isJournal() bool { return t.Log != nil && t.Log.Rewritten != nil }

// latest returns each part that a journal has once, with its newest value, in the order in which they appeared.
func (t *Transcript) latest(copies []*copyRead) (parts []agent.Change, err error) {
	places := map[uint64]int{}
	_, err = eachWoven(t.log, copies, func(r record, _ *copyRead) {
		if r.kind != wholeRecord {
			return
		}
		c := agent.ReadChange(r.text)
		key := keyOfPart(c.Part, c.Name)
		if i, known := places[key]; known {
			parts[i].Value = c.Value
		} else {
			places[key], parts = len(parts), append(parts, c)
		}
	})
	return parts, err
}

// writeDocument makes a document of a journal again. Its list has every item that it ever had.
func (t *Transcript) writeDocument(w io.Writer, copies []*copyRead) error {
	parts, err := t.latest(copies)
	if err != nil {
		return err
	}
	var members, items []string
	for _, c := range parts {
		if c.Part == agent.PartItem || c.Part == agent.PartRevised {
			items = append(items, c.Value.Raw)
		}
	}
	for _, c := range parts {
		if c.Part != agent.PartMember {
			continue
		}
		if c.Name == t.Log.Rewritten.List {
			c.Value.Raw = "[" + strings.Join(items, ",") + "]"
		}
		name, _ := json.Marshal(c.Name) // a string cannot fail
		members = append(members, string(name)+":"+c.Value.Raw)
	}
	var document bytes.Buffer
	if err := json.Indent(&document, []byte("{"+strings.Join(members, ",")+"}\n"), "", "  "); err != nil {
		return err
	}
	_, err = document.WriteTo(w)
	return err
}

// NeededFile is a file beside a transcript without which its agent cannot resume it.
type NeededFile struct {
	Name    string // as that of a Transcript
	Content string // empty if no copy is kept
}

// NeededFiles returns those of t, made for the place where its agent keeps such transcripts today.
func (t *Transcript) NeededFiles() (files []NeededFile, err error) {
	if !t.isJournal() {
		return nil, nil
	}
	var parts []agent.Change
	err = t.open(func(copies []*copyRead) (err error) { parts, err = t.latest(copies); return err })
	place := filepath.Join(t.Log.Root, filepath.FromSlash(t.Name))
	for _, s := range t.Log.Rewritten.Sidecars {
		if s.Restore == nil || s.Path(place) == "" {
			continue
		}
		f := NeededFile{Name: path.Join(path.Dir(t.Name), filepath.Base(s.Path(place)))}
		if i := slices.IndexFunc(parts, func(c agent.Change) bool { return c.Part == agent.PartSidecar && c.Name == s.Name }); i >= 0 {
			f.Content = s.Restore(parts[i].Value.Raw, place)
		}
		files = append(files, f)
	}
	return files, err
}
