package store

import (
	"whowaits/internal/session"
)

// ClientTotal sums the sessions of one program. Those that are nested add to all but Sessions.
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
	if !s.Nested {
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
	if is.LastSeen < was.LastSeen { // it may have been the latest
		t.exec(`
			UPDATE client_totals AS t SET last_seen = COALESCE((
				SELECT s.last_seen FROM sessions s WHERE s.listed = 1 AND s.last_seen <= t.last_seen AND s.client = t.client AND s.machine = t.machine
				ORDER BY s.last_seen DESC LIMIT 1), 0)
			WHERE machine = ? AND client = ? AND last_seen = ?`, machine, was.Client, was.LastSeen)
	}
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

// labelKey is one combination of labels, as the totals count it. The zero value is not counted.
type labelKey struct {
	archived, pinned bool
	group, client    string
	machine          string
}

func labelKeyOf(s *session.Session) labelKey {
	f := labelKey{archived: s.Archived, pinned: s.PinnedAt != 0, group: s.GroupID}
	if f == (labelKey{}) || !s.Listed() || s.Nested {
		return labelKey{}
	}
	f.client, f.machine = s.Client, s.Machine.ID
	return f
}

func (t *tx) moveLabelTotals(from, to *session.Session) {
	was, is := labelKeyOf(from), labelKeyOf(to)
	if was == is {
		return
	}
	t.addLabelled(was, -1)
	t.addLabelled(is, 1)
}

func (t *tx) addLabelled(f labelKey, n int) {
	if f == (labelKey{}) {
		return
	}
	t.exec(`
		INSERT INTO filing_totals AS t (archived, pinned, group_id, client, machine, sessions) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (archived, pinned, group_id, client, machine) DO UPDATE SET sessions = t.sessions + excluded.sessions`,
		f.archived, f.pinned, f.group, f.client, f.machine, n)
	t.exec(`DELETE FROM filing_totals WHERE archived = ? AND pinned = ? AND group_id = ? AND client = ? AND machine = ? AND sessions = 0`,
		f.archived, f.pinned, f.group, f.client, f.machine)
}

// countLabelled returns how many listed top-level sessions have the labels that f asks for, of
// which there must be one at least.
func (t *tx) countLabelled(f *ListFilter) (n int, err error) {
	matching := f.labels()
	_, err = t.one(`SELECT COALESCE(SUM(sessions), 0) FROM filing_totals`+matching.where(), matching.args, &n)
	return n, err
}

// archivedByClient returns how many archived sessions each client has, over some machines.
func (t *tx) archivedByClient(machines machineSet) (map[string]int, error) {
	counts := map[string]int{}
	var client string
	var n int
	matching := machines.narrow(conditions{}.and(`archived = 1`), `machine`)
	return counts, t.each(`SELECT client, SUM(sessions) FROM filing_totals`+matching.where()+` GROUP BY client`, matching.args,
		[]any{&client, &n}, func() error {
			counts[client] = n
			return nil
		})
}
