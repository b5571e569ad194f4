package ingest

import (
	"fmt"
	"io"
)

// A small compressed file must not keep us busy for ever, or fill the database. It
// may unpack to maxRatio times its size, within these bounds.
const (
	maxRatio      = 1000
	leastUnpacked = 2 * maxLine
	mostUnpacked  = 16 << 30
)

// unpacked reads what a file unpacks to, and fails past its limit.
type unpacked struct {
	from        io.Reader
	read, limit int64
}

func limitUnpacked(from io.Reader, packedSize int64) io.Reader {
	return &unpacked{from: from, limit: min(max(maxRatio*packedSize, leastUnpacked), mostUnpacked)}
}

func (u *unpacked) Read(p []byte) (int, error) {
	if u.read > u.limit {
		return 0, fmt.Errorf("it unpacks to over %d MiB, and the rest was not read", u.limit>>20)
	}
	n, err := u.from.Read(p)
	u.read += int64(n)
	return n, err
}
