package catalog

import (
	"encoding/base64"
	"reflect"
	"testing"

	"github.com/fxamacker/cbor/v2"
)

func FuzzCursors(f *testing.F) {
	for _, cursor := range []any{listCursor{List: 1, Early: []uint64{2}}, transcriptCursor{Session: 1, Seq: 2, Extent: 3, Backward: true}} {
		data, err := cbor.Marshal(cursor)
		must(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text := base64.RawURLEncoding.EncodeToString(data)
		comesBack[listCursor](t, text)
		comesBack[transcriptCursor](t, text)
	})
}

func comesBack[T any](t *testing.T, text string) {
	t.Helper()
	var cursor, again T
	if decodeCursor(text, &cursor) && (!decodeCursor(encodeCursor(cursor), &again) || !reflect.DeepEqual(cursor, again)) {
		t.Errorf("%+v came back as %+v", cursor, again)
	}
}
