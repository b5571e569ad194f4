package datadir

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Memo is a small JSON file with what a daemon must know of a shared database while
// that is out of reach. It is not safe for concurrent use.
type Memo struct {
	path, database string
	saved          []byte
}

type memoFile struct {
	Database string          `json:"database"`
	Content  json.RawMessage `json:"content"`
}

// Memo returns the memo with this name. What it held of another database is ignored.
func (d Dir) Memo(name, database string) *Memo {
	return &Memo{path: d.file(name + ".json"), database: database}
}

// Load reads what was last saved into v, and leaves v alone if nothing was.
func (m *Memo) Load(v any) error {
	data, err := os.ReadFile(m.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var file memoFile
	if err := json.Unmarshal(data, &file); err != nil || file.Database != m.database {
		return err
	}
	return json.Unmarshal(file.Content, v)
}

// Save replaces the memo with v, whole or not at all.
func (m *Memo) Save(v any) error {
	content, err := json.Marshal(v)
	if err != nil || bytes.Equal(content, m.saved) {
		return err
	}
	data, err := json.Marshal(memoFile{m.database, content})
	if err != nil {
		return err
	}
	err = atomic.WriteFile(m.path, bytes.NewReader(data))
	if err == nil {
		m.saved = content
	}
	return err
}

// Vet sets m's file aside if it is damaged.
func (m *Memo) Vet() error {
	return Dir(filepath.Dir(m.path)).Vet(m.path, func(data []byte) error { return json.Unmarshal(data, &memoFile{}) },
		"{}", "it is made again from the shared database")
}
