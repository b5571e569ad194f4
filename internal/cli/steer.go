package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session/lazyregexp"
)

// findToSteer is findSession, but with the database away it looks among the live sessions.
func (a *app) findToSteer(ctx context.Context, id string) (*client.Client, string, error) {
	c, whole, err := a.findSession(ctx, id)
	if refusal, ok := errors.AsType[*wire.Error](err); !ok || refusal.Status != http.StatusServiceUnavailable {
		return c, whole, err
	}
	view, _ := c.Live(ctx) // the first error says more
	matches := slices.DeleteFunc(view.Sessions, func(row wire.Live) bool { return !strings.Contains(row.ID, id) })
	if len(matches) != 1 {
		return nil, "", err
	}
	return c, matches[0].ID, nil
}

func (a *app) replyCommand() *cobra.Command {
	var request wire.ReplyRequest
	var asJSON bool
	var notBefore string
	cmd := &cobra.Command{
		Use:   "reply ID [TEXT]",
		Short: "Send a prompt to a running session",
		Long: "Send a prompt to a running session. With no TEXT, or -, it is read from standard input.\n" +
			"Put -- before a TEXT that looks like a flag.",
		Example: "  whowaits reply 21a2891a 'now run the tests'\n  whowaits reply 21a2891a --queue 'then update the docs'\n" +
			"  whowaits reply 21a2891a --not-before reset Continue\n  whowaits reply 21a2891a < review.md",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return nil
			}
			return takes("ID", "TEXT")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request.Text, err = a.replyText(cmd, args[1:])
			if err != nil {
				return err
			}
			c, id, err := a.findToSteer(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("not-before") {
				if request.NotBefore, err = replyTime(cmd, c, id, notBefore); err != nil {
					return err
				}
			}
			act, err := c.Reply(cmd.Context(), id, request)
			if refusal, ok := errors.AsType[*wire.Error](err); ok && (refusal.Code == "busy" || refusal.Code == "dialog_open") {
				return fmt.Errorf("%w (--queue sends it when the turn ends)", err)
			} else if err != nil {
				return err
			}
			return a.printAct(act, asJSON)
		},
	}
	cmd.Flags().BoolVar(&request.Queue, "queue", false, "if the session is working or waiting, send it when the turn ends")
	cmd.Flags().StringVar(&notBefore, "not-before", "", "queue it until this `TIME`: "+replyTimes)
	cmd.Flags().StringVar(&request.RequestID, "request-id", "", "send nothing if a reply with this `KEY` has been sent")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usageError{cmd, fmt.Errorf("%w; if that is the TEXT, put -- before it", err)}
	})
	return cmd
}

// replyText returns the only argument, or what standard input has.
func (a *app) replyText(cmd *cobra.Command, args []string) (string, error) {
	const most = 1 << 20 // no request is longer
	if len(args) == 1 && args[0] != "-" {
		return args[0], nil
	}
	missing := usageError{cmd, errors.New("TEXT is missing")}
	if file, ok := a.Stdin.(*os.File); a.Stdin == nil || len(args) == 0 && ok && term.IsTerminal(int(file.Fd())) {
		return "", missing
	}
	text, err := io.ReadAll(io.LimitReader(a.Stdin, most+1))
	switch {
	case err != nil:
		return "", fmt.Errorf("read standard input: %w", err)
	case len(text) == 0:
		return "", missing
	case len(text) > most:
		return "", errors.New("the text is longer than 1 MiB")
	}
	return strings.TrimRight(string(text), "\r\n"), nil
}

// dashedText matches what begins with a dash, and has a space where no flag has one.
var dashedText = lazyregexp.New(`^-[^=]*\s`)

// shieldText moves a reply's text behind --, if it would be taken for a flag and cannot be one.
func shieldText(root *cobra.Command, args []string) []string {
	i := slices.IndexFunc(args, dashedText.MatchString)
	if i < 0 || slices.Contains(args, "--") {
		return args
	}
	if cmd, _, err := root.Find(args[:i]); err != nil || cmd.Name() != "reply" {
		return args
	}
	return slices.Concat(args[:i], args[i+1:], []string{"--", args[i]})
}

func (a *app) stopCommand() *cobra.Command {
	var closes bool
	cmd := &cobra.Command{
		Use:        "stop ID",
		SuggestFor: []string{"cancel", "interrupt", "close"},
		Short:      "End a session's turn, and keep the session",
		Example:    "  whowaits stop 21a2891a\n  whowaits stop 21a2891a --close",
		Args:       takes("ID"),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, id, err := a.findToSteer(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			said, note := "Stopped.", ""
			if closes {
				said, err = "Closed.", c.CloseSession(cmd.Context(), id)
			} else {
				note, err = c.StopWithNote(cmd.Context(), id)
			}
			if note != "" {
				said = "Stopping: " + oneLine(note) + "."
			}
			if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Status == http.StatusNotFound {
				return errors.New("the session is not running")
			} else if err == nil {
				printf(a.Stdout, "%s\n", said)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&closes, "close", false, "end the session too, if whowaits started it")
	return cmd
}
