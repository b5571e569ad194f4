package client

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"whowaits/internal/server/wire"
)

// silenceLimit is more than three of the stream's heartbeats.
const silenceLimit = 10 * time.Second

var errStreamEnded = errors.New("the daemon has stopped answering")

// Follow yields the live view, at once and then after each change, in the order of Live. No view shares its
// list with another. The last pair has an error: the daemon stopped, fell silent or dropped us, or ctx ended.
func (c *Client) Follow(ctx context.Context) iter.Seq2[wire.LiveView, error] {
	return func(yield func(wire.LiveView, error) bool) {
		if err := c.follow(ctx, func(view wire.LiveView) bool { return yield(view, nil) }); err != nil {
			yield(wire.LiveView{}, cmp.Or(ctx.Err(), err))
		}
	}
}

func (c *Client) follow(ctx context.Context, yield func(wire.LiveView) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(silenceLimit, cancel)
	defer silence.Stop()
	events, err := c.Events(ctx)
	if ctx.Err() != nil {
		return errStreamEnded
	} else if err != nil {
		return err
	}
	defer func() { _ = events.Close() }()

	var view wire.LiveView
	var event string
	var skew float64 // of the daemon's clock
	for lines := bufio.NewReader(events); ; {
		silence.Reset(silenceLimit)
		line, err := lines.ReadString('\n')
		if err != nil {
			return errStreamEnded
		}
		silence.Stop()
		field, value, _ := strings.Cut(line, ":")
		now := float64(time.Now().UnixMilli()) / 1000
		switch {
		case field == "event":
			event = strings.TrimSpace(value)
			continue
		case field == "data" && event == "snapshot":
			view = wire.LiveView{}
			err = json.Unmarshal([]byte(value), &view)
			skew = view.Now - now
		case field == "data" && event == "change":
			var change wire.LiveChange
			err = json.Unmarshal([]byte(value), &change)
			view = changed(view, &change)
			view.Now = now + skew
		default:
			continue
		}
		if err != nil {
			return fmt.Errorf("read the daemon's %s: %w", event, err)
		}
		if !yield(view) {
			return nil
		}
	}
}

func changed(view wire.LiveView, change *wire.LiveChange) wire.LiveView {
	kept := slices.DeleteFunc(slices.Clone(view.Sessions), func(row wire.Live) bool {
		return slices.Contains(change.Removed, row.ID) || slices.ContainsFunc(change.Sessions, func(newer wire.Live) bool { return newer.ID == row.ID })
	})
	view.Sessions = slices.SortedFunc(slices.Values(slices.Concat(kept, change.Sessions)), byAttention)
	view.CatalogVersion, view.Index, view.Fleet = change.CatalogVersion, change.Index, cmp.Or(change.Fleet, view.Fleet)
	return view
}

var attention = []string{"blocked", "done", "working", "idle", "unknown"}

func byAttention(a, b wire.Live) int {
	return cmp.Or(
		cmp.Compare(slices.Index(attention, a.Status), slices.Index(attention, b.Status)),
		cmp.Compare(cmp.Or(a.Since, a.WatchedSince, math.Inf(1)), cmp.Or(b.Since, b.WatchedSince, math.Inf(1))),
		cmp.Compare(a.ID, b.ID))
}
