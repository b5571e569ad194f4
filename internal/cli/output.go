package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/sys/datadir"
)

// printf writes to a terminal or a pipe, where a failure has no remedy.
func printf(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintf(w, format, args...)
}

func (a *app) connect() (*client.Client, error) {
	return client.Connect(datadir.Dir(a.settings.Data), a.settings.Token)
}

// withDaemon runs a command once the daemon is found.
func (a *app) withDaemon(run func(ctx context.Context, c *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := a.connect()
		if err != nil {
			return err
		}
		return run(cmd.Context(), c, args)
	}
}

// findSession connects to the daemon, and returns the whole id of the session that id names.
func (a *app) findSession(ctx context.Context, id string) (*client.Client, string, error) {
	c, err := a.connect()
	if err != nil {
		return nil, "", err
	}
	found, err := c.Resolve(ctx, id)
	return c, found.ID, err
}

// reader makes cmd a read: it fetches a value from the daemon, and prints it as
// JSON or through show.
func reader[T any](a *app, cmd *cobra.Command, fetch func(context.Context, *client.Client, []string) (T, error), show func(T)) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = a.withDaemon(func(ctx context.Context, c *client.Client, args []string) error {
		value, err := fetch(ctx, c, args)
		if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Code == "invalid_cursor" {
			return usageError{cmd, errors.New("--before takes the CURSOR that an earlier page printed, in quotes")}
		} else if err != nil {
			return err
		}
		if !*asJSON {
			show(value)
			return nil
		}
		return a.printJSON(value)
	})
	return cmd
}

func (a *app) printJSON(value any) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	printf(a.Stdout, "%s\n", c1Escaper.Replace(string(encoded)))
	return err
}

// c1Escaper escapes the control characters that JSON allows and terminals obey.
var c1Escaper = func() *strings.Replacer {
	var pairs []string
	for r := rune(0x7f); r <= 0x9f; r++ {
		pairs = append(pairs, string(r), fmt.Sprintf(`\u%04x`, r))
	}
	return strings.NewReplacer(pairs...)
}()

// plain removes all that could make a terminal do more than show an agent's text.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return -1
		}
		return r
	}, ansi.Strip(text))
}

func oneLine(text string) string { return strings.Join(strings.Fields(plain(text)), " ") }

// terminalWidth returns zero if w is not a terminal.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return max(width, 0)
}
