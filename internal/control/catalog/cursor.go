package catalog

import (
	"encoding/base64"

	"github.com/fxamacker/cbor/v2"
)

// encodeCursor makes an opaque string, safe in a URL, of a struct of plain values.
func encodeCursor(cursor any) string {
	data, _ := cbor.Marshal(cursor) // plain values cannot fail
	return base64.RawURLEncoding.EncodeToString(data)
}

// decodeCursor undoes encodeCursor, and reports whether it could.
func decodeCursor(text string, cursor any) bool {
	data, err := base64.RawURLEncoding.DecodeString(text)
	return err == nil && cbor.Unmarshal(data, cursor) == nil
}
