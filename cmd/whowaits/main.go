// Command whowaits shows which coding agents are waiting on you.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"whowaits/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	os.Exit(cli.Run(ctx, os.Args[1:], cli.ThisProcess()))
}
