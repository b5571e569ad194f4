// Command whowaits shows which coding agents are waiting on you.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"whowaits/cmd/whowaits/startup"
	"whowaits/internal/cli"
)

func main() {
	if len(os.Args) > 1 && (os.Args[1] == "status" || os.Args[1] == "hook" || os.Args[1] == "report") {
		time.AfterFunc(50*time.Millisecond, startup.Done) // they have usually exited by then
	} else {
		startup.Done()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	os.Exit(cli.Run(ctx, os.Args[1:], cli.ThisProcess()))
}
