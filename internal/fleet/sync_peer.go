package fleet

import (
	"encoding/json"
	"log/slog"
	"time"

	"whowaits/internal/live"
	"whowaits/internal/session"
)

// peer is another daemon, as last read.
type peer struct {
	reading
	rows   map[string]*peerRow // by key
	dirty  bool                // they are not those of the report
	shift  time.Duration       // from its clock to ours
	report *live.Report        // as the hub has it
}

// peerRow is a row as its machine sent it, and as we show it.
type peerRow struct{ sent, shown *live.Row }

func (p *peer) take(x *reading) {
	if x.keys != nil {
		last := p.rows
		p.rows, p.dirty = make(map[string]*peerRow, len(x.keys)), true
		for i, key := range x.keys {
			row := last[key]
			if x.bodies[i] != nil {
				row = &peerRow{sent: &live.Row{}}
				if err := json.Unmarshal(x.bodies[i], row.sent); err != nil {
					slog.Warn("cannot read a session of another machine; run the same whowaits on both", "machine", x.machine.Name, "error", err)
					continue
				}
			}
			if row != nil {
				p.rows[key] = row
			}
		}
	}
	p.reading = *x
	p.keys, p.bodies, p.news = nil, nil, nil
}

// show returns p's report, which keeps its address while it stays the same.
func (p *peer) show(reachable, twin bool, shift time.Duration) *live.Report {
	last := p.report
	next := &live.Report{
		Member:  live.Member{Machine: p.machine, Reachable: reachable, Skew: p.skew, Twin: twin},
		Current: reachable, LastEnd: p.lastEnd, Shown: p.shown, Stored: p.stored,
	}
	if !reachable {
		next.LastSeen = p.heartbeatAt
	}
	redo := last == nil || last.Current != reachable || shift != p.shift
	if !redo && !p.dirty && last.Member == next.Member && last.LastEnd == next.LastEnd && last.Shown == next.Shown && last.Stored == next.Stored {
		return last
	}
	next.Rows = make(map[string]*live.Row, len(p.rows))
	for _, row := range p.rows {
		if redo || row.shown == nil {
			row.shown = remoteRow(*row.sent, reachable, shift)
		}
		next.Rows[row.sent.ID] = row.shown
	}
	p.report, p.dirty, p.shift = next, false, shift
	return next
}

// remoteRow returns another machine's row as we show it: timed by our clock, and with no
// claim about the present unless the machine is reachable.
func remoteRow(row live.Row, reachable bool, shift time.Duration) *live.Row {
	row.Remote = true
	if row.Terminal.Kind == session.Herdr {
		row.Terminal.Target = row.Machine.Mark(row.Terminal.Target)
	}
	if row.Since != 0 {
		row.Since = row.Since.Add(shift)
	}
	if row.WatchedSince != 0 {
		row.WatchedSince = row.WatchedSince.Add(shift)
	}
	if !reachable {
		row.Status, row.Reason, row.Since, row.WatchedSince, row.ResetAt = session.Unknown, "", 0, 0, 0
		row.Ask, row.Asks, row.Doing, row.LastWords = nil, nil, "", ""
		row.Can, row.WhyNot, row.Hint = nil, nil, ""
	}
	return &row
}
