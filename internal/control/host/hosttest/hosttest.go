// Package hosttest is a scripted ACP agent, for tests that need a real child process.
//
// It answers a prompt with "You said: " and its text, in two chunks. Tags in the
// text choose what it does first, in the order in which they are written:
//
//	[think]       sends a thought
//	[tool]        runs a tool
//	[permission]  asks to run "npm test", and says which option it was given
//	[question]    asks which colour, and says what it was told
//	[form]        asks with a form how many, and says what it was told
//	[aside]       asks the same, and does not wait
//	[clear]       begins a new conversation, as Claude Code does on /clear
//	[withdraw]    asks for a permission, and takes the request back
//	[request]     asks to read a file, and says the code with which it was refused
//	[plan]        asks to approve a plan, and goes into the mode "default" if allowed
//	[settings]    says its model and mode
//	[title]       names the session "Scripted title"
//	[pid]         says its process id, and the value of WHOWAITS_HOSTED
//	[slow]        sends twenty chunks over two seconds
//	[flood N]     sends N updates that cannot be merged
//	[big N]       sends a chunk of N MiB
//	[junk]        prints lines that are no messages
//	[hang]        waits until it is cancelled
//	[late]        waits until it is cancelled, and then finishes as if it had not been
//	[stuck]       never answers
//	[deaf]        stops reading its input, and never answers
//	[spawn]       starts a process outside its group that ignores SIGTERM, and says its id
//	[error]       fails the turn
//	[limit]       fails the turn with a rate limit
//	[signedout]   fails the turn for want of a sign-in
//	[doomed]      fails the turn in the way of Codex
//	[crash]       exits with status 3
//
// Its flags choose what sort of agent it is: see Main. It keeps its sessions in
// files, which are no agent's transcripts.
package hosttest

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"
)

// marker, as the first argument, makes a test binary be the agent.
const marker = "be-a-scripted-agent"

type options struct {
	state                     string
	plain, lateReplay         bool
	stubborn, idle            bool
	configOptions, signedOut  bool
	fail, hang, sameSessionID string
}

// Command returns what runs the agent with these flags, in a test binary that
// calls Intercept.
func Command(flags ...string) []string {
	self, _ := os.Executable() // without it the agent is reported missing
	return append([]string{self, marker}, flags...)
}

// Intercept runs the agent and exits, if this process was started by Command.
func Intercept() {
	if len(os.Args) > 1 && os.Args[1] == marker {
		Main(os.Args[2:])
		os.Exit(0)
	}
}

// Main speaks ACP on the standard streams until its input ends.
func Main(args []string) {
	var o options
	flags := flag.NewFlagSet("scripted", flag.ExitOnError)
	flags.StringVar(&o.state, "state", filepath.Join(os.Getenv("HOME"), ".scripted-agent"), "keep the sessions in this `folder`")
	flags.BoolVar(&o.plain, "plain", false, "do not offer to resume, fork or close a session")
	flags.BoolVar(&o.lateReplay, "late-replay", false, "answer a load before replaying, as Gemini does")
	flags.BoolVar(&o.stubborn, "stubborn", false, "ignore SIGTERM and the end of the input")
	flags.BoolVar(&o.idle, "idle", false, "read nothing")
	flags.BoolVar(&o.configOptions, "config-options", false, "offer the model and the mode as configOptions, and not in the older lists")
	flags.BoolVar(&o.signedOut, "signed-out", false, "open no session, for want of a sign-in")
	flags.StringVar(&o.fail, "fail", "", "exit with a complaint at this `method`")
	flags.StringVar(&o.hang, "hang", "", "never answer this `method`")
	flags.StringVar(&o.sameSessionID, "session-id", "", "give every session this `id`")
	_ = flags.Parse(args) // it exits
	if o.stubborn {
		signal.Ignore(syscall.SIGTERM, syscall.SIGPIPE, syscall.SIGHUP)
	}
	if err := os.MkdirAll(o.state, 0o700); err != nil {
		exit(err)
	}
	if !o.idle {
		newAgent(o).serve()
	}
	if o.stubborn {
		linger()
	}
}

// linger outlasts any test, but not for ever.
func linger() { time.Sleep(5 * time.Minute) }

func exit(complaint any) {
	fmt.Fprintln(os.Stderr, "scripted:", complaint)
	os.Exit(3)
}
