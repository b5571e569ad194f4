package mcpproxy

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"
)

// lingerFor is how long the output may be silent once the server has exited. A
// process that it left behind can hold the pipe open for ever.
const lingerFor = 500 * time.Millisecond

// relay copies one direction.
type relay struct {
	steps atomic.Int64 // odd between a read and its write
}

// run copies until either side ends, and then closes both, so that the other learns of it.
func (r *relay) run(to io.Writer, from io.Reader, s *scanner) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if n > 0 {
			r.steps.Add(1)
			s.scan(buffer[:n]) // first, so that no answer is seen before its request
			_, unwritten := to.Write(buffer[:n])
			err = errors.Join(err, unwritten)
			r.steps.Add(1)
		}
		if err != nil {
			break
		}
	}
	for _, end := range []any{to, from} {
		if closer, ok := end.(io.Closer); ok {
			_ = closer.Close()
		}
	}
}

// await returns once r has ended or fallen silent, or a signal comes.
func (r *relay) await(ended <-chan struct{}, signals <-chan os.Signal) {
	for {
		before := r.steps.Load()
		select {
		case <-ended:
			return
		case <-signals:
			return
		case <-time.After(lingerFor):
			if before%2 == 0 && r.steps.Load() == before {
				return
			}
		}
	}
}
