package tmux

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// Formats, which the server expands.
const (
	// occupant changes when the server or the pane is another, or another program has the foreground.
	occupant = "#{pid} #{pane_pid} #{pane_current_command}"
	diverted = "#{?pane_dead,its program has exited," +
		"#{?pane_in_mode,it is in copy mode or a menu of tmux's," +
		"#{?pane_input_off,its input is switched off," +
		"#{?pane_synchronized,synchronize-panes is on,}}}}"
)

var keyName = lazyregexp.New(`^[A-Za-z0-9][A-Za-z0-9-]*$`)

// Look implements session.Panes.
func (Panes) Look(ctx context.Context, t session.Terminal) (session.Screen, error) {
	pane, err := paneOf(t)
	if err != nil {
		return session.Screen{}, err
	}
	out, err := run(ctx, t.Socket, "display-message", "-p", "-t", pane, "#{?pane_dead,0,#{pane_pid}}\n"+diverted+"\n"+occupant+"\n#{pane_title}", ";",
		"capture-pane", "-p", "-e", "-t", pane)
	if err != nil {
		return session.Screen{}, err
	}
	parts := strings.SplitN(out, "\n", 5)
	if len(parts) < 5 {
		return session.Screen{}, fmt.Errorf("tmux did not describe pane %s", pane)
	}
	screen := session.ParseScreen(parts[4])
	screen.Diverted, screen.Occupant, screen.Title = parts[1], parts[2], parts[3]
	screen.PID, err = strconv.Atoi(parts[0])
	return screen, err
}

// Press implements session.Panes.
func (Panes) Press(ctx context.Context, t session.Terminal, guard session.Guard, keys ...session.Key) error {
	pane, err := paneOf(t)
	if err != nil {
		return err
	}
	words := []string{"send-keys", "-t", pane}
	for _, key := range keys {
		if !keyName.MatchString(string(key)) {
			return fmt.Errorf("%q is not the name of a key", key)
		}
		words = append(words, string(key))
	}
	return outcome(run(ctx, t.Socket, "if-shell", "-F", "-t", pane, condition(guard), strings.Join(words, " "), "display-message -p "+changed))
}

// Paste implements session.Panes.
func (Panes) Paste(ctx context.Context, t session.Terminal, guard session.Guard, input string) error {
	pane, err := paneOf(t)
	if err != nil {
		return err
	}
	// paste-buffer will not do: from tmux 3.7 on, it turns the brackets into text, and the text so into keys.
	var script strings.Builder
	fmt.Fprintf(&script, "if-shell -F -t %s %s {\n", quoted(pane), quoted(condition(guard)))
	const longest = 200 // arguments; the parser's stack has room for few
	for piece := range slices.Chunk([]byte(input), longest) {
		fmt.Fprintf(&script, "send-keys -t %s -H % x\n", quoted(pane), piece)
	}
	fmt.Fprintf(&script, "} { display-message -p %s }\n", changed)
	cmd := command(ctx, t.Socket, "source-file", "-")
	cmd.Stdin = strings.NewReader(script.String())
	return outcome(output(cmd))
}

// quoted returns text as one word of a script, with every byte in octal so that none is syntax.
func quoted(text string) string {
	var word strings.Builder
	for _, b := range []byte(text) {
		fmt.Fprintf(&word, `\%03o`, b)
	}
	return `"` + word.String() + `"`
}

// changed is what the server prints when a guard fails.
const changed = "changed"

func outcome(out string, err error) error {
	if strings.TrimSpace(out) == changed {
		return session.ErrPaneChanged
	}
	return err
}

var formatText = strings.NewReplacer("#", "##", ",", "#,", "}", "#}")

// condition returns a guard as a format. The server reads no pane between testing it and sending.
func condition(guard session.Guard) string {
	all := "#{==:" + diverted + occupant + "," + formatText.Replace(guard.Occupant) + "}"
	for _, line := range guard.Lines {
		all = "#{&&:" + all + ",#{C/r:^" + formatText.Replace(regexp.QuoteMeta(line)) + "$}}"
	}
	return all
}
