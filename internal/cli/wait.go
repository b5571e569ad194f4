package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/control/terminal/tmux"
	"whowaits/internal/server/wire"
	"whowaits/internal/sys"
)

const (
	// catchUpTime is how long a status may lag behind a prompt or an answer, or behind the daemon's start.
	catchUpTime = 15 * time.Second
	// recordTime is how long after its end a turn's record may come, and turn "idle" into "done".
	recordTime = 5 * time.Second
	// outageTime is how long the daemon may be away.
	outageTime = time.Minute
	// recheckTime is the pause after a look that left the matter open.
	recheckTime = 100 * time.Millisecond
)

func (a *app) waitCommand() *cobra.Command {
	var timeout time.Duration
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "wait ID",
		Short: "Wait until a session no longer works, and print its status",
		Long: "Wait until a session no longer works, and print its status: done, blocked, idle, unknown or gone.\n" +
			"A prompt that was just sent, or is queued for the end of the turn, is waited for too.",
		Example: "  whowaits wait 21a2891a --timeout 30m\n  whowaits reply 21a2891a 'run the tests' && whowaits wait 21a2891a",
		Args:    takes("ID"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if timeout < 0 {
				return usageError{cmd, errors.New("--timeout cannot be negative")}
			}
			ctx := cmd.Context()
			if timeout > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %v", timeout))
				defer cancel()
			}
			_, id, err := a.findToSteer(ctx, args[0])
			if err != nil {
				return cmp.Or(context.Cause(ctx), err)
			}
			w := &waiter{connect: a.connect, row: wire.Live{ID: id}}
			err = w.wait(ctx)
			switch {
			case cmd.Context().Err() != nil:
				return exitCodeError(130) // as a shell reports Ctrl+C
			case w.row.Status == "":
			case asJSON:
				return errors.Join(err, a.printJSON(w.row))
			default:
				printf(a.Stdout, "%s\n", w.row.Status)
			}
			return err
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "exit 1 after this `DURATION`, such as 30m")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the session's live row as JSON")
	return cmd
}

// A waiter follows one session, across restarts of the daemon.
type waiter struct {
	connect func() (*client.Client, error)
	row     wire.Live // as last seen; it has no status while the daemon is away

	lostAt time.Time // when the daemon stopped answering; zero while it answers
	backAt time.Time // when it last returned
}

func (w *waiter) wait(ctx context.Context) error {
	for {
		over, err := w.look(ctx)
		refusal, refused := errors.AsType[*wire.Error](err)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case over:
			return nil
		case err == nil:
		case w.lostAt.IsZero():
			w.lostAt, w.row.Status = time.Now(), ""
		case refused && refusal.Status < http.StatusInternalServerError, time.Since(w.lostAt) > outageTime:
			return err
		}
		sys.Sleep(ctx, recheckTime)
	}
}

// look follows the session while it works, and then reports whether the wait is over.
func (w *waiter) look(ctx context.Context) (over bool, err error) {
	c, err := w.connect()
	if err != nil {
		return false, err
	}
	defer c.Close()
	for view, err := range c.Follow(ctx) {
		if err != nil {
			return false, err
		}
		if !w.lostAt.IsZero() {
			w.lostAt, w.backAt = time.Time{}, time.Now()
		}
		w.row = rowNow(view, w.row)
		known := w.row.Status != "unknown" && w.row.Status != "gone"
		switch {
		case w.row.Status == "working", !known && outOfReach(view.Fleet, w.row.MachineID):
		case !known && !view.Index.Complete && time.Since(w.backAt) < catchUpTime:
			return false, nil
		case w.row.Status == "idle" && w.row.Outcome == "" && view.Now-w.row.UpdatedAt < recordTime.Seconds():
			return false, nil
		default:
			return !aboutToWork(ctx, c, &w.row, view.Now), nil
		}
	}
	return false, nil
}

// rowNow returns what has become of a row. A placeholder gives way to the session in its pane.
func rowNow(view wire.LiveView, last wire.Live) wire.Live {
	i := slices.IndexFunc(view.Sessions, func(row wire.Live) bool { return row.ID == last.ID })
	if pane := paneOf(&last); i < 0 && last.Stored == 0 && pane.Kind != "" {
		i = slices.IndexFunc(view.Sessions, func(row wire.Live) bool {
			return row.MachineID == last.MachineID && (paneOf(&row) == pane || tmux.SamePane(paneOf(&row), pane))
		})
	}
	if i < 0 {
		return wire.Live{ID: last.ID, MachineID: last.MachineID, Status: "gone"}
	}
	return view.Sessions[i]
}

func outOfReach(fleet *wire.Fleet, machineID string) bool {
	return !isLocal(fleet, machineID) &&
		(fleet.Outage != "" || slices.ContainsFunc(fleet.Machines, func(m wire.Machine) bool { return m.ID == machineID && !m.Reachable }))
}

// aboutToWork reports whether a session was given something that its row does not show yet.
// With the database away nothing says so, and the row stands.
func aboutToWork(ctx context.Context, c *client.Client, row *wire.Live, now float64) bool {
	if !row.Connected {
		return false
	}
	recent := func(at float64) bool { return now-at < catchUpTime.Seconds() }
	blocked := row.Status == "blocked"
	if !blocked && len(row.Queue) > row.QueueHeld && recent(row.Since) {
		queue, _ := c.Queue(ctx, row.ID)
		// With none left, one has just gone.
		if len(queue.Items) == 0 || slices.ContainsFunc(queue.Items, func(item wire.QueueItem) bool { return !item.Held && item.NotBefore <= now }) {
			return true
		}
	}
	page, _ := c.Acts(ctx, row.ID, url.Values{"all": {"true"}, "limit": {"1"}})
	if len(page.Answers) == 0 || !recent(page.Answers[0].TS) {
		return false
	}
	switch last := page.Answers[0]; last.Decision {
	case "allow", "deny":
		// Until the agent moves on, the row may show the same ask as its transcript has it.
		another := row.Ask != nil && row.Ask.Answerable && row.Ask.ID != last.AskID
		return blocked && row.Since < last.TS && !another
	case "reply", "start":
		return !blocked && last.Text != "" && row.UpdatedAt < last.TS
	default:
		return false
	}
}
