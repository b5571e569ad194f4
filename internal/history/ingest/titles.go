package ingest

import (
	"whowaits/internal/agent"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// isTitle reports whether the file at this slash-separated path below l's root is one of its agent.Titles.
func (l *log) isTitle(rel string) bool { return l.Titles != nil && l.Titles.Match(rel) }

// readTitle is read for a file that names one session. Like one that names many, it has no original.
func (ix *Index) readTitle(r *reading) error {
	if ix.originalsOnly {
		return errLater
	}
	f := r.file
	src, err := openSource(f.path)
	if err != nil {
		return err
	}
	defer src.close()
	content, _, err := src.take(agent.MaxStateFile, &arena{})
	if err != nil {
		return err
	}
	ix.tree.assign(f, session.Clean(f.path))
	if id, title, directory := f.log.Titles.Read(f.path, string(content)); id != "" && title != "" && !ix.store.Excludes(directory) {
		r.update.Batch.Name(id, title)
	}
	r.update.File = &store.File{Path: f.path, Stream: f.stream, Stamp: src.stamp}
	return nil
}
