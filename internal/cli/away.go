package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func (a *app) awayCommand() *cobra.Command {
	var request *wire.AwayRequest
	cmd := &cobra.Command{
		Use:   "away [on [TIME] | off]",
		Short: "Have finished turns outside tmux and Herdr wait for your reply",
		Long: fmt.Sprintf("In away mode a finished turn of an agent that no pane holds waits in its hook, so that you can reply\n"+
			"from elsewhere. Its terminal looks busy meanwhile; Esc gives it back. TIME is such as 45m or 3h:\n"+
			"%.0fh by default, and %.0fh at most. It holds for all machines that share the database.\n"+
			"With no argument, prints the state.", session.DefaultAway.Hours(), session.MaxAway.Hours()),
		Example:   "  whowaits away on\n  whowaits away on 45m\n  whowaits away off",
		ValidArgs: []string{"on", "off"},
		Args: func(cmd *cobra.Command, args []string) (err error) {
			request, err = awayRequest(args)
			if err != nil {
				return usageError{cmd, err}
			}
			return nil
		},
	}
	return reader(a, cmd, func(ctx context.Context, c *client.Client, _ []string) (wire.Away, error) {
		if request == nil {
			return c.Away(ctx)
		}
		return c.SetAway(ctx, *request)
	}, a.printAway)
}

// awayRequest returns the change that args ask for, or nil for none.
func awayRequest(args []string) (*wire.AwayRequest, error) {
	switch {
	case len(args) == 0:
		return nil, nil
	case slices.Equal(args, []string{"on"}), slices.Equal(args, []string{"off"}):
		return &wire.AwayRequest{On: args[0] == "on"}, nil
	case len(args) != 2 || args[0] != "on":
		return nil, errors.New("away takes on, on with a TIME, or off")
	}
	length, err := time.ParseDuration(args[1])
	if err != nil || length < time.Minute || length > session.MaxAway {
		return nil, fmt.Errorf("TIME is from 1m to %.0fh, such as 45m, not %q", session.MaxAway.Hours(), args[1])
	}
	return &wire.AwayRequest{On: true, Minutes: int(math.Round(length.Minutes()))}, nil
}

func (a *app) printAway(away wire.Away) {
	printf(a.Stdout, "Away mode is %s\n", awayWords(&away.AwayState))
	for _, other := range away.Others {
		if other.State == nil {
			printf(a.Stdout, "On %s it could not be switched: %s\n", oneLine(other.Machine), oneLine(other.Error))
		} else {
			printf(a.Stdout, "On %s it is %s\n", oneLine(other.Machine), awayWords(other.State))
		}
	}
}

func awayWords(state *wire.AwayState) string {
	if !state.On {
		return "off."
	}
	return client.JoinKnown(" ", "on until "+moment(state.Until).Format("15:04")+".", oneLine(state.Problem))
}
