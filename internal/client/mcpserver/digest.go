package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"whowaits/internal/client"
)

var digestTool = tool{
	"session_digest", "What happened",
	"Summarise what the user's coding agents did since a time: who waits now, whose turn failed, who ended in mid-turn and who finished, " +
		"with their last words, and how long they waited on the user. Use it for \"what happened while I was away?\" or a stand-up note. " +
		"It covers what whowaits saw happen; for older or imported work, use search_sessions.",
}

type digestInput struct {
	Since  string `json:"since,omitempty" jsonschema:"How far back (90m, 8h, 3d), or a local date or time (2026-03-01, 2026-03-01 13:05). Default 24h"`
	Offset int    `json:"offset,omitempty" jsonschema:"Entries to skip, as given by an answer that was cut"`
}

func (c *call) digest(ctx context.Context, in digestInput) (string, error) {
	since, err := parseSince(cmp.Or(strings.TrimSpace(in.Since), "24h"), time.Now())
	if err != nil {
		return "", err
	}
	d, err := c.daemon.Digest(ctx, url.Values{"since": {strconv.FormatInt(max(since.Unix(), 0), 10)}})
	if err != nil {
		return "", err
	}
	view, err := c.daemon.Live(ctx)
	if err != nil {
		return "", err
	}
	waited := span(d.Waited.Seconds)
	if d.Waited.AtLeast {
		waited = "at least " + waited
	}
	head := fmt.Sprintf("From %s to %s: %d waiting now, %d failed, %d ended in mid-turn, %d finished. Agents waited on the user for %s",
		stamp(max(d.Since, 1)), stamp(d.Now), len(d.Waiting), len(d.Failed), len(d.Vanished), len(d.Finished), waited)
	if d.Waited.Unknown > 0 {
		head += fmt.Sprintf(", not counting %d waits of unknown length", d.Waited.Unknown)
	}
	head += ".\n" + caveat(view.Fleet)
	if d.Cut {
		head += "Only the newest endings are counted and listed; search_sessions finds older work.\n"
	}
	endings := slices.Concat(d.Failed, d.Vanished, d.Finished)
	return list(head, len(d.Waiting)+len(endings), in.Offset, func(i int) string {
		if i < len(d.Waiting) {
			return c.liveEntry(&d.Waiting[i], d.Now)
		}
		i -= len(d.Waiting)
		e, how := endings[i], "finished"
		if i < len(d.Failed) {
			how = "failed (" + e.Outcome + ")"
		} else if i < len(d.Failed)+len(d.Vanished) {
			how = client.MidTurn(e.Unwatched)
		}
		how += " at " + stamp(e.TS)
		if e.Was != "" {
			how += ", had " + spent[e.Was] + " at least " + span(e.AtLeast)
		}
		if e.Unseen {
			how += ", unseen"
		}
		return c.heading(e.ID, e.Client, e.Directory, e.Project, e.Branch, e.Title) + how + "\n" + excerpt(e.LastWords)
	})
}

var spent = map[string]string{"working": "worked", "blocked": "waited"}

var errBadSince = errors.New("since must be a length of time, such as 90m, 8h or 3d, or a date or time in the past, such as 2026-03-01 13:05")

func parseSince(text string, now time.Time) (time.Time, error) {
	if count, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(count, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(days)), nil
		}
	}
	if back, err := time.ParseDuration(text); err == nil && back >= 0 {
		return now.Add(-back), nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.DateTime, "2006-01-02 15:04:05Z07:00"} {
		if at, err := time.ParseInLocation(layout, strings.Replace(text, "T", " ", 1), now.Location()); err == nil && !at.After(now) {
			return at, nil
		}
	}
	return time.Time{}, errBadSince
}
