//go:build !unix

package mcpproxy

import "os"

// The console gives Ctrl-C to the server too. Catching it lets us outlast the server.
var forwarded = []os.Signal{os.Interrupt}
