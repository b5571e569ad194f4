package store

import (
	"context"
	"errors"
	"fmt"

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
func (s *Store) Files(ctx context.Context) (files []File, err error) {
	err = s.read(ctx, func(t *tx) error {
		files, err = t.files()
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list the indexed files: %w", err)
	}
	return files, nil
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
func (s *Store) Flaws(ctx context.Context) (flaws []Flaw, err error) {
	err = s.read(ctx, func(t *tx) error {
		var f Flaw
		flaws, err = collect(t, `
			SELECT * FROM (
				SELECT path, problem, 0 AS corrupt, 0 AS oversized, 0 AS unknown, 0 AS failed FROM files WHERE machine = ? AND problem <> ''
				UNION ALL
				SELECT path, '', corrupt, oversized, unknown, failed FROM cursors c
				WHERE machine = ? AND (failed > 0 OR corrupt + oversized + unknown > 0
					AND EXISTS (SELECT 1 FROM files f WHERE f.stream = c.stream AND f.machine = c.machine))
			) flaws ORDER BY problem = '', failed = 0, path`,
			[]any{t.machine.ID, t.machine.ID}, &f, &f.Path, &f.Problem, &f.Corrupt, &f.Oversized, &f.Unknown, &f.Failed)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list the files with skipped lines: %w", err)
	}
	return flaws, nil
}

// Paths are stored as bytes, since a file's name need not be text.
func (t *tx) saveFile(f *File) error {
	if err := t.forgetFile(f.Path); err != nil {
		return err
	}
	return t.exec(`INSERT INTO files (machine, path, stream, size, changed, problem) VALUES (?, ?, ?, ?, ?, ?)`,
		t.machine.ID, []byte(f.Path), f.Stream, f.Stamp.Size, f.Stamp.Changed, session.Clean(f.Problem))
}

func (t *tx) forgetFile(path string) error {
	return t.exec(`DELETE FROM files WHERE machine = ? AND path = ?`, t.machine.ID, []byte(path))
}

// ForgetFiles drops the files at paths, and marks the sessions with the ids in
// orphans as having lost their source, unless another machine has a copy. All that
// was read from them stays.
func (s *Store) ForgetFiles(ctx context.Context, paths, orphans []string) error {
	err := s.write(ctx, func(t *tx) error {
		for _, path := range paths {
			if err := t.forgetFile(path); err != nil {
				return err
			}
		}
		for _, id := range orphans {
			r, err := t.row(id)
			if errors.Is(err, session.ErrNotFound) {
				continue
			} else if err != nil {
				return err
			}
			if holder, err := t.otherHolder(id); err != nil {
				return err
			} else if holder.ID != "" {
				continue
			}
			r.SourceMissing = true
			if err := t.save(r); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("record deleted transcripts: %w", err)
	}
	return nil
}
