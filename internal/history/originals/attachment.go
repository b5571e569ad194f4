package originals

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/cespare/xxhash/v2"

	"whowaits/internal/session"
)

const attachmentPrefix = "file-"

func (s *Session) attachmentPath(name string) string {
	return s.folder.path(s.key, fmt.Sprintf("%s%016x", attachmentPrefix, xxhash.Sum64String(name)))
}

// Attach keeps a file that the session's transcript refers to. Its name is the header's.
func (s *Session) Attach(h Header, content []byte) error {
	h.Session, h.Kind, h.Begun = s.ID, Attachment, session.Now()
	o := &Original{Header: h, path: s.attachmentPath(h.Name), size: 1} // over whatever a crash has left
	return o.Append(content, Complete)
}

// Attached returns the content of an attachment, or fs.ErrNotExist unless all of it is there.
func (s *Session) Attached(name string) ([]byte, error) {
	r, err := open(s.attachmentPath(name), 0)
	if errors.Is(err, ErrNoHeader) {
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, err
	}
	defer r.Close()
	content, err := io.ReadAll(r.From(0))
	if err == nil && (r.Lost || r.Edges != Complete) {
		return nil, fs.ErrNotExist
	}
	return content, err
}

// Attachments returns all of the session's attachments.
func (s *Session) Attachments() (attachments []*Original, err error) {
	all, err := s.folder.namesOf(s.key)
	for _, name := range all {
		if strings.Contains(name, "."+attachmentPrefix) && strings.HasSuffix(name, suffix) {
			o := &Original{path: filepath.Join(s.folder.subfolder(s.key), name)}
			if failure := o.load(); failure == nil && o.Edges == Complete {
				attachments = append(attachments, o)
			} else if !errors.Is(failure, ErrNoHeader) && !errors.Is(failure, fs.ErrNotExist) {
				err = errors.Join(err, failure)
			}
		}
	}
	return attachments, err
}
