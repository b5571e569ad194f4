package cline

import (
	"strconv"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// addLive sets the fields of a that concern running sessions, given Cline's data and sessions folders.
// It sets no Hooks: Cline's tell of no wait, and cannot answer one.
func addLive(a *agent.Agent, data, sessions string) {
	f := newFeed(data, sessions)
	a.Feeds = []agent.Feed{f}
	a.Resume = agent.ResumeFlag("--id")
	a.Keyboard = &agent.Keyboard{
		Read: readInput, Literal: literal, Answer: f.answerKeys, KeepsReturns: true,
		Submit: []session.Key{session.Enter}, Stop: []session.Key{session.Escape},
	}
	a.Launch = agent.Launch{
		Install: install, Args: launchArgs,
		Modes: []agent.LaunchMode{
			{ID: "ask", Label: "Ask before edits and commands"},
			{ID: "plan", Label: "Plan first"},
			{ID: "auto", Label: "Full access: never ask"},
		},
	}
	a.ACP = agent.ACP{
		Command: []string{Name, "--acp"}, Install: install, Lasting: lastingOption,
		SignIn: `run "cline auth" for an account, or give the daemon CLINE_PROVIDER, CLINE_MODEL and CLINE_API_KEY`,
		// A session that was resumed shows only from its next prompt.
		Unwatched: &agent.Unwatched{Resuming: []string{"--id"}, Never: []string{hubFlag}},
	}
}

const install = "npm install -g cline"

func launchArgs(o agent.Opening) []string {
	args := append([]string{"--tui"}, agent.Flags("--model", o.Model)...)
	// Left to itself Cline approves every tool, also while it plans.
	args = append(args, "--auto-approve="+strconv.FormatBool(o.Mode == "auto"))
	if o.Mode == "plan" {
		args = append(args, "--plan")
	}
	return args
}

func lastingOption(id, _ string) string {
	if id != "allow_always" {
		return ""
	}
	return "Cline saves nothing, and asks again at the next call"
}
