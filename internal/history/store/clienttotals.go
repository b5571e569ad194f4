package store

import (
	"whowaits/internal/session"
)

// ClientTotal sums the sessions of one program. Subagents add to all but Sessions.
type ClientTotal struct {
	Client                           string
	Sessions, Prompts, Calls, Errors int
	Tokens                           session.Tokens
	LastSeen                         session.Time
}

func share(s *session.Session) ClientTotal {
	if !s.Listed() {
		return ClientTotal{}
	}
	total := ClientTotal{s.Client, 0, s.Prompts, s.Calls, s.Errors, s.Tokens, s.LastSeen}
	if s.ParentID == "" {
		total.Sessions = 1
	}
	return total
}

// moveTotals follows a change of a session. to is zero for one that was removed.
func (t *tx) moveTotals(from, to *session.Session) {
	t.moveLabelTotals(from, to)
	if is := attributionOf(to); to.ID != "" && is != attributionOf(from) {
		p := t.pendingFor(to.ID)
		p.attribution, p.moved = &is, true
	}
	was, is := share(from), share(to)
	if from.Machine.ID == to.Machine.ID && was.Client == is.Client {
		t.addTotal(to.Machine.ID, was, is)
		return
	}
	t.addTotal(from.Machine.ID, was, ClientTotal{Client: was.Client})
	t.addTotal(to.Machine.ID, ClientTotal{Client: is.Client}, is)
}

// addTotal moves one machine's total of one client by what lies between two shares.
func (t *tx) addTotal(machine string, was, is ClientTotal) {
	if was == is {
		return
	}
	t.exec(`
		INSERT INTO client_totals AS t
			(machine, client, sessions, prompts, calls, errors, input, output, cache_read, cache_write, last_seen)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (machine, client) DO UPDATE SET
			sessions = t.sessions + excluded.sessions, prompts = t.prompts + excluded.prompts,
			calls = t.calls + excluded.calls, errors = t.errors + excluded.errors,
			input = t.input + excluded.input, output = t.output + excluded.output,
			cache_read = t.cache_read + excluded.cache_read, cache_write = t.cache_write + excluded.cache_write,
			last_seen = CASE WHEN excluded.last_seen > t.last_seen THEN excluded.last_seen ELSE t.last_seen END`,
		machine, is.Client, is.Sessions-was.Sessions, is.Prompts-was.Prompts, is.Calls-was.Calls, is.Errors-was.Errors,
		is.Tokens.Input-was.Tokens.Input, is.Tokens.Output-was.Tokens.Output,
		is.Tokens.CacheRead-was.Tokens.CacheRead, is.Tokens.CacheWrite-was.Tokens.CacheWrite, is.LastSeen)
}

// totals returns the total of each client, over some machines.
func (t *tx) totals(machines machineSet) ([]ClientTotal, error) {
	var c ClientTotal
	matching := machines.narrow(conditions{}, `machine`)
	return collect(t, `
		SELECT client, SUM(sessions), SUM(prompts), SUM(calls), SUM(errors),
			SUM(input), SUM(output), SUM(cache_read), SUM(cache_write), MAX(last_seen)
		FROM client_totals`+matching.where()+` GROUP BY client HAVING SUM(sessions) > 0 OR SUM(calls) > 0 OR SUM(output) > 0`, matching.args, &c,
		&c.Client, &c.Sessions, &c.Prompts, &c.Calls, &c.Errors,
		&c.Tokens.Input, &c.Tokens.Output, &c.Tokens.CacheRead, &c.Tokens.CacheWrite, &c.LastSeen)
}
