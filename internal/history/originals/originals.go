// Package originals keeps transcripts as they were read. Everything else that is
// known of a conversation can be worked out from them again.
//
// An original is one file of zstd frames, which "zstd -dc" turns back into the
// transcript. It is only ever appended to, or replaced whole by one with the same
// content, so any process may read it at any time. One process writes a folder, and
// one goroutine a session. What a write has reported as done is on the disk.
package originals

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"whowaits/internal/sys"
)

// Folder is the path of a folder of originals. It need not exist.
type Folder string

// In returns the originals of a data folder, or of a backup.
func In(data string) Folder { return Folder(filepath.Join(data, "originals")) }

const (
	suffix      = ".zst"
	draftSuffix = ".draft"
)

// Key names a session among the files: the harmless part of its id, and a digest of all of it.
type Key string

// KeyOf returns the key of a session.
func KeyOf(sessionID string) Key {
	const longest = 64
	readable := strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, sessionID)
	return Key(fmt.Sprintf("%s+%016x", readable[:min(len(readable), longest)], xxhash.Sum64String(sessionID)))
}

// subfolder is one of 256, so that none grows long.
func (f Folder) subfolder(key Key) string { return filepath.Join(string(f), string(key[len(key)-2:])) }

func (f Folder) path(key Key, part string) string {
	return filepath.Join(f.subfolder(key), string(key)+"."+part+suffix)
}

// parseName takes a file's name apart. The number is zero unless it is an original's.
func parseName(name string) (key Key, number int) {
	before, rest, _ := strings.Cut(name, ".")
	if part, ok := strings.CutSuffix(rest, suffix); ok && strings.Contains(before, "+") {
		number, _ = strconv.Atoi(part)
	}
	return Key(before), max(number, 0)
}

// names returns the names in a folder, which may be missing.
func names(folder string) ([]string, error) {
	dir, err := os.Open(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(0)
}

// namesOf returns the names of a session's files, drafts too.
func (f Folder) namesOf(key Key) ([]string, error) {
	all, err := names(f.subfolder(key))
	prefix := string(key) + "."
	return slices.DeleteFunc(all, func(name string) bool { return !strings.HasPrefix(name, prefix) }), err
}

// eachFile visits the files of every session, with what parseName makes of their names.
func (f Folder) eachFile(visit func(path string, key Key, number int)) error {
	subfolders, err := names(string(f))
	for _, subfolder := range subfolders {
		if len(subfolder) != 2 {
			continue
		}
		all, err := names(filepath.Join(string(f), subfolder))
		if err != nil {
			return err
		}
		for _, name := range all {
			if key, number := parseName(name); strings.HasSuffix(string(key), subfolder) {
				visit(filepath.Join(string(f), subfolder, name), key, number)
			}
		}
	}
	return err
}

// Session is the originals of one session.
type Session struct {
	ID string
	// Originals are in the order in which their files were written, the newest last.
	Originals []*Original

	folder     Folder
	key        Key
	last       int   // the highest number
	unreadable Stamp // of the files that are left out of Originals
}

// Session returns what is kept of a session, which may be nothing.
func (f Folder) Session(id string) (*Session, error) {
	s, err := f.ByKey(KeyOf(id))
	if err == nil {
		s.ID = id
	}
	return s, err
}

// ByKey is Session for a caller that lacks the id. That stays empty if no original gives it.
func (f Folder) ByKey(key Key) (*Session, error) {
	all, err := f.namesOf(key)
	if err != nil {
		return nil, err
	}
	s := &Session{folder: f, key: key}
	for _, name := range all {
		if _, number := parseName(name); number > 0 {
			if err := s.load(number); err != nil {
				return nil, err
			}
		}
	}
	s.sort()
	return s, nil
}

func (s *Session) load(number int) error {
	o := &Original{Number: number, path: s.folder.path(s.key, strconv.Itoa(number))}
	s.last = max(s.last, number)
	switch err := o.load(); {
	case errors.Is(err, ErrNoHeader):
		if o.size > 0 { // a crash as it was begun leaves nothing to speak of
			slog.Warn("an original is too damaged to be read", "path", o.path)
		}
		s.unreadable += stampOf(number, o.size)
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	default:
		s.ID, s.Originals = o.Session, append(s.Originals, o)
	}
	return nil
}

func (s *Session) sort() {
	slices.SortFunc(s.Originals, func(a, b *Original) int {
		return cmp.Or(cmp.Compare(a.Modified, b.Modified), cmp.Compare(a.Number, b.Number))
	})
}

// Begin adds an original, which is on the disk from its first Append.
func (s *Session) Begin(h Header) *Original {
	s.last++
	h.Session = s.ID
	o := &Original{Header: h, Number: s.last, path: s.folder.path(s.key, strconv.Itoa(s.last))}
	s.Originals = append(s.Originals, o)
	s.sort()
	return o
}

// Drop removes one original.
func (s *Session) Drop(o *Original) error {
	if err := os.Remove(o.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.Originals = slices.DeleteFunc(s.Originals, func(other *Original) bool { return other == o })
	return nil
}

// Remove removes every file of a session.
func (f Folder) Remove(sessionID string) error {
	key := KeyOf(sessionID)
	all, err := f.namesOf(key)
	for _, name := range all {
		if failure := os.Remove(filepath.Join(f.subfolder(key), name)); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	sys.SyncFolder(f.subfolder(key))
	return err
}

// Stamp differs whenever a session's originals have changed. It is zero if there are none.
type Stamp int64

func stampOf(number int, size int64) Stamp {
	return Stamp(xxhash.Sum64String(fmt.Sprint(number, " ", size)))
}

// Stamp returns the stamp of s, as it would be without some of its originals.
func (s *Session) Stamp(without ...*Original) Stamp {
	sum := s.unreadable
	for _, o := range s.Originals {
		if o.size > 0 && !slices.Contains(without, o) {
			sum += stampOf(o.Number, o.size)
		}
	}
	return sum
}

// Stamps returns the stamp of every session. It opens no original.
func (f Folder) Stamps() (map[Key]Stamp, error) {
	stamps := map[Key]Stamp{}
	err := f.eachFile(func(path string, key Key, number int) {
		if number == 0 {
			return
		}
		if info, err := os.Stat(path); err == nil {
			stamps[key] += stampOf(number, info.Size())
		}
	})
	return stamps, err
}
