package store

import (
	"errors"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"whowaits/internal/session"
)

func FuzzARunOfMessages(f *testing.F) {
	one, err := cbor.Marshal(session.Message{Kind: session.Call, Tool: "Bash", Text: "ls", Options: []string{"a"}})
	must(f, err)
	f.Add(append(one, one...))
	f.Fuzz(func(t *testing.T, plain []byte) {
		for r := (run{plain: plain}); ; {
			left := len(r.plain)
			if err := r.decode(&session.Message{}); errors.Is(err, errDamaged) {
				return
			} else if err != nil || len(r.plain) >= left {
				t.Fatalf("of %d bytes %d are left: %v", left, len(r.plain), err)
			}
		}
	})
}
