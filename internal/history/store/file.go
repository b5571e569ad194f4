package store

import (
	"context"

	"whowaits/internal/session"
)

// File is a transcript file, as it was when last read to its end.
type File struct {
	Path string
	// Stream names what the file holds: a session's id, or else its own path.
	// A session that was moved or compressed has one stream in several files.
	Stream  string
	Stamp   Stamp
	Problem string // why it could not be read
}

// Stamp differs whenever a file may have changed.
type Stamp struct {
	Size    int64
	Changed int64 // a digest of its times and inode
}

// Files returns every file that this machine has read.
func (s *Store) Files(ctx context.Context) ([]File, error) {
	return get(ctx, s, "list the indexed files", (*tx).files)
}

func (t *tx) files() ([]File, error) {
	var f File
	return collect(t, `SELECT path, stream, size, changed, problem FROM files WHERE machine = ?`,
		[]any{t.machine.ID}, &f, &f.Path, &f.Stream, &f.Stamp.Size, &f.Stamp.Changed, &f.Problem)
}

// Flaw is what could not be read of one file.
type Flaw struct {
	Path, Problem string
	Skipped
}

// Flaws returns this machine's files of which something was skipped, the
// unreadable ones first. One that made a parser fail is named even if it is gone.
func (s *Store) Flaws(ctx context.Context) ([]Flaw, error) {
	var f Flaw
	return getAll(ctx, s, "list the files with skipped lines", `
		SELECT * FROM (
			SELECT path, problem, 0 AS corrupt, 0 AS oversized, 0 AS unknown, 0 AS failed FROM files WHERE machine = ? AND problem <> ''
			UNION ALL
			SELECT path, '', corrupt, oversized, unknown, failed FROM cursors c
			WHERE machine = ? AND (failed > 0 OR corrupt + oversized + unknown > 0
				AND EXISTS (SELECT 1 FROM files f WHERE f.stream = c.stream AND f.machine = c.machine))
		) flaws ORDER BY problem = '', failed = 0, path`,
		[]any{s.machine.ID, s.machine.ID}, &f, &f.Path, &f.Problem, &f.Corrupt, &f.Oversized, &f.Unknown, &f.Failed)
}

// Paths are stored as bytes, since a file's name need not be text.
func (t *tx) saveFile(f *File) {
	t.forgetFile(f.Path)
	t.exec(`INSERT INTO files (machine, path, stream, size, changed, problem) VALUES (?, ?, ?, ?, ?, ?)`,
		t.machine.ID, []byte(f.Path), f.Stream, f.Stamp.Size, f.Stamp.Changed, session.Clean(f.Problem))
}

func (t *tx) forgetFile(path string) {
	t.exec(`DELETE FROM files WHERE machine = ? AND path = ?`, t.machine.ID, []byte(path))
}

// ForgetFiles drops the files at paths, and marks the sessions with the ids in
// orphans as having lost their source, unless another machine has a copy. All that
// was read from them stays.
func (s *Store) ForgetFiles(ctx context.Context, paths, orphans []string) error {
	return s.change(ctx, "record deleted transcripts", func(t *tx) error {
		for _, path := range paths {
			t.forgetFile(path)
		}
		for r := range t.stored(orphans...) {
			if t.otherHolder(r.ID).ID == "" {
				r.SourceMissing = true
				t.save(r)
			}
		}
		return nil
	})
}
