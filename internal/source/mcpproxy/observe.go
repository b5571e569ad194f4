package mcpproxy

import "io"

// Observe records the calls to a server that runs in this process, as Wrap does for
// a child. The server reads from in and writes to out, in place of o.Stdin and o.Stdout.
// Call done when it has ended.
func Observe(o *Options, server string) (in io.Reader, out io.Writer, done func()) {
	tap := startTap(o, server)
	return io.TeeReader(o.Stdin, tap.scanner(true)), io.MultiWriter(tap.scanner(false), o.Stdout), tap.close
}

// Write implements io.Writer, and never fails.
func (s *scanner) Write(p []byte) (int, error) {
	s.scan(p)
	return len(p), nil
}
