package originals

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"whowaits/internal/sys"
)

// keys returns every session that has a file.
func (f Folder) keys() (keys []Key, err error) {
	err = f.eachFile(func(_ string, key Key, _ int) { keys = append(keys, key) })
	slices.Sort(keys)
	return slices.Compact(keys), err
}

// CopyTo copies the files of every session that is wanted to an empty folder, while f may be written.
// It reads each copy through, and returns the paths in f of those that have lost a part.
// The caller puts the copies on the disk.
func (f Folder) CopyTo(to Folder, wanted func(Key) bool) (damaged []string, err error) {
	keys, err := f.keys()
	for _, key := range keys {
		if err != nil {
			break
		}
		if !wanted(key) {
			continue
		}
		var copied []string
		// An original goes only once a later one is there, which the next look finds.
		for tries := 0; tries == 0 || tries < 10 && errors.Is(err, fs.ErrNotExist); tries++ {
			copied, err = f.copySession(to, key)
		}
		for _, name := range copied {
			if whole, failure := isWhole(filepath.Join(to.subfolder(key), name)); !whole {
				damaged, err = append(damaged, filepath.Join(f.subfolder(key), name)), errors.Join(err, failure)
			}
		}
	}
	if err != nil {
		return nil, fmt.Errorf("copy the originals: %w", err)
	}
	return damaged, nil
}

func (f Folder) copySession(to Folder, key Key) (copied []string, err error) {
	all, err := f.namesOf(key)
	if err := errors.Join(err, os.MkdirAll(to.subfolder(key), 0o700)); err != nil {
		return nil, err
	}
	for _, name := range all {
		if strings.HasSuffix(name, suffix) {
			if err := copyFile(filepath.Join(f.subfolder(key), name), filepath.Join(to.subfolder(key), name)); err != nil {
				return nil, err
			}
			copied = append(copied, name)
		}
	}
	return copied, nil
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// isWhole reports whether all of a file's content can be read. A file that was only being begun has none.
func isWhole(path string) (bool, error) {
	r, err := open(path, 0)
	if errors.Is(err, ErrNoHeader) {
		info, err := os.Stat(path)
		return err == nil && info.Size() == 0, err
	} else if err != nil {
		return false, err
	}
	defer r.Close()
	sum, _, err := Sum(r.From(0), r.Length)
	return err == nil && !r.Lost && sum == r.Checksum, err
}

// HasRoomFor reports whether Absorb would leave each original of another folder under its own number.
func (f Folder) HasRoomFor(other Folder) (fits bool, err error) {
	fits = true
	err = f.eachInBoth(other, func(ours, theirs *Session) error {
		return ours.number(theirs, func(o *Original, number int, _ bool) error {
			fits = fits && number == o.Number
			return nil
		})
	})
	return fits, err
}

// Absorb moves into f each original and attachment of another folder, on the same disk, that f
// does not hold yet. Nothing that f has is changed.
func (f Folder) Absorb(other Folder) error {
	return f.eachInBoth(other, func(ours, theirs *Session) error {
		attachments, err := theirs.Attachments()
		if err := errors.Join(err, makeFolder(f.subfolder(ours.key))); err != nil {
			return err
		}
		defer sys.SyncFolder(f.subfolder(ours.key))
		for _, a := range attachments {
			if _, missing := ours.Attached(a.Name); errors.Is(missing, fs.ErrNotExist) {
				err = errors.Join(err, os.Rename(a.path, ours.attachmentPath(a.Name)))
			}
		}
		return errors.Join(err, ours.number(theirs, func(o *Original, number int, held bool) error {
			if held {
				return nil
			}
			return os.Rename(o.path, f.path(ours.key, strconv.Itoa(number)))
		}))
	})
}

// eachInBoth visits each session of another folder, with what f has of it.
func (f Folder) eachInBoth(other Folder, visit func(ours, theirs *Session) error) error {
	keys, err := other.keys()
	for i := 0; i < len(keys) && err == nil; i++ {
		ours, ourErr := f.ByKey(keys[i])
		theirs, theirErr := other.ByKey(keys[i])
		err = errors.Join(ourErr, theirErr)
		if err == nil {
			err = visit(ours, theirs)
		}
	}
	if err != nil {
		return fmt.Errorf("merge the originals: %w", err)
	}
	return nil
}

// number visits each original of theirs with the number under which s holds it, or else one that is free.
func (s *Session) number(theirs *Session, visit func(o *Original, number int, held bool) error) error {
	slices.SortFunc(theirs.Originals, func(a, b *Original) int { return a.Number - b.Number })
	for _, o := range theirs.Originals {
		number, err := s.holder(o)
		held := number != 0
		if !held {
			s.last = max(s.last+1, o.Number)
			number = s.last
		}
		if err == nil {
			err = visit(o, number, held)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// holder returns the number of an original of s that begins with all that o has, or zero.
func (s *Session) holder(o *Original) (int, error) {
	for _, ours := range s.Originals {
		if ours.Kind != o.Kind || ours.Length < o.Length || o.Kind == Messages && ours.Name != o.Name {
			continue
		}
		// It is read, since its marks may speak of what the disk has lost.
		if sum, err := ours.readSum(o.Length); err != nil || sum == o.Checksum {
			return ours.Number, err
		}
	}
	return 0, nil
}
