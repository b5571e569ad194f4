package opencode

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// keyboard serves both versions. It has no way to set a draft aside, since OpenCode's stash has no key.
var keyboard = &agent.Keyboard{
	Read:    readInput,
	Literal: agent.PlainPrompt("OpenCode", lazyregexp.New(`^(/\S*|(exit|quit|:q)$)`)),
	Submit:  []session.Key{session.Enter},
	Clear:   []session.Key{"C-c"},
	Stop:    []session.Key{session.Escape, session.Escape},

	Detached: true, // version 2 runs its sessions in a server
}

var (
	// inputEdge is the lower edge of the input, which is as wide as that. A side bar may follow.
	inputEdge = lazyregexp.New(`^( *)╹(▀{10,})`)
	// overlayTitle heads a menu that is drawn over the screen, and may leave all of the input in view.
	overlayTitle = lazyregexp.New(`\S {3,}esc( {2,}|$)`)
	askFooter    = lazyregexp.New(`^ *┃.*(enter (confirm|submit|toggle)|esc dismiss|△ Permission required)`)
	placeholder  = lazyregexp.New(`^Ask anything(…|\.\.\.)\s+"[^"]*"$`)
	spinner      = lazyregexp.New(`[⬝■]{3}|esc (again to )?interrupt`)
)

func readInput(screen session.Screen) agent.Input {
	lines := screen.Lines
	edge := len(lines) - 1
	for edge >= 0 && !inputEdge.MatchString(lines[edge]) {
		edge--
	}
	if slices.ContainsFunc(lines[edge+1:], askFooter.MatchString) || slices.ContainsFunc(lines, overlayTitle.MatchString) {
		return agent.Input{State: agent.InDialog}
	}
	if edge < 0 {
		return agent.Input{}
	}
	box := inputBox(lines[:edge+1])
	// From the top it holds an empty line, the text, an empty line, and the agent and model, which may wrap.
	inside := strings.TrimRight(strings.Join(box, "\n"), "\n")
	end := strings.LastIndex(inside, "\n\n")
	if end < 0 {
		return agent.Input{}
	}
	text, mode := strings.Trim(inside[:end], "\n"), inside[end+2:]
	input := agent.Input{Anchors: lines[edge-len(box) : edge+1], Working: slices.ContainsFunc(lines[edge+1:], spinner.MatchString)}
	switch popUp := strings.HasSuffix(box[0], "┃"); {
	case popUp || mode == "Shell" || strings.HasPrefix(text, "/"):
		input.State = agent.InMode
	case box[0] != "":
		return agent.Input{}
	case text == "" || placeholder.MatchString(strings.ReplaceAll(text, "\n", " ")):
		input.State = agent.Empty
	default:
		input.State, input.Text = agent.Draft, text
	}
	return input
}

// inputBox returns the trimmed lines within the box whose edge is the last of lines.
func inputBox(lines []string) (box []string) {
	edge := inputEdge.FindStringSubmatch(lines[len(lines)-1])
	for _, line := range slices.Backward(lines[:len(lines)-1]) {
		inside, framed := strings.CutPrefix(line, edge[1]+"┃")
		if !framed {
			break
		}
		box = slices.Insert(box, 0, strings.TrimSpace(firstColumns(inside, utf8.RuneCountInString(edge[2]))))
	}
	return box
}

// firstColumns returns as much of a line as fills that many columns.
func firstColumns(line string, columns int) string {
	for i, r := range line {
		if columns <= 0 {
			return line[:i]
		}
		columns--
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns--
		}
	}
	return line
}
