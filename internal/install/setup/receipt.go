package setup

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"

	"github.com/aymanbagabas/go-udiff"

	"whowaits/internal/agent"
)

// receipt holds what taking our hooks out of a file cannot tell: whether we made
// the file, and which empty lists and blank space were there before us. It is
// no copy of the settings, which may hold secrets.
type receipt struct {
	Sum     string       `json:"sum"` // of the original
	Created bool         `json:"created"`
	Edits   []udiff.Edit `json:"edits"` // from the file with our hooks taken out, to the original
	// Folder is the one that we made for a plugin, if any.
	Folder string `json:"folder,omitempty"`
}

func newReceipt(original file, installed string, a agent.Agent) *receipt {
	bare, _, _ := dropAll(installed, a) // addHooks has parsed it
	return &receipt{Sum: sum(original), Created: !original.exists, Edits: udiff.Strings(bare, original.text)}
}

// loadReceipt returns a receipt that fits no file, if none can be read.
func loadReceipt(path string) (r receipt) {
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &r) != nil {
		return receipt{}
	}
	return r
}

func (r receipt) save(path string) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return file{target: path, exists: true, text: string(text)}.save()
}

// restore returns the original of bare, or bare itself if the user has edited it since.
func (r receipt) restore(bare file) file {
	text, err := udiff.Apply(bare.text, r.Edits)
	original := file{target: bare.target, exists: !r.Created, text: text}
	if err != nil || sum(original) != r.Sum {
		return bare
	}
	return original
}

func sum(f file) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(f.target+"\x00"+f.text)))
}
