package store

import (
	"whowaits/internal/session"
)

// The columns that a list shows, in the order of listedFields. Each costs time in every row.
const selectListed = `SELECT id, machine, client, client_version, directory, branch, model, title, name, first_prompt,
	parent_id, forked_from, messages, inherited, prompts, calls, errors, last_tool, input, output, cache_read, cache_write, spending,
	first_seen, started_at, last_seen, ended_at, pid, source_missing, clock_skew, workspace,
	user_name, pinned_at, group_id, archived, nested, orphan, project, worktree FROM sessions`

func listedFields(s *session.Session) []any {
	return []any{
		&s.ID, &s.Machine.ID, &s.Client, &s.ClientVersion, &s.Directory, &s.Branch, &s.Model, &s.Title, &s.Name, &s.FirstPrompt,
		&s.ParentID, &s.ForkedFrom, &s.Messages, &s.Inherited, &s.Prompts, &s.Calls, &s.Errors, &s.LastTool,
		&s.Tokens.Input, &s.Tokens.Output, &s.Tokens.CacheRead, &s.Tokens.CacheWrite, (*blob)(&s.Spending),
		(*int64)(&s.FirstSeen), (*int64)(&s.StartedAt), (*int64)(&s.LastSeen), (*int64)(&s.EndedAt), &s.PID, &s.SourceMissing, &s.ClockSkew, &s.Workspace,
		&s.UserName, (*int64)(&s.PinnedAt), &s.GroupID, &s.Archived, &s.Nested, &s.Orphan, &s.Project, &s.Worktree,
	}
}

// page returns the matching sessions that are not connected, with only their listedFields.
func (t *tx) page(f *ListFilter, matching conditions) (sessions []session.Session, more bool, err error) {
	if f.Before != nil {
		matching = matching.and(`(last_seen, id) < (?, ?)`, f.Before.LastSeen, f.Before.ID)
	}
	if f.EndedAfter != 0 {
		matching = matching.and(`ended_at <= ?`, f.EndedAfter)
	}
	var s session.Session
	err = t.each(selectListed+matching.where()+newestFirst,
		append(matching.args, f.Limit+len(f.Connected)+1), listedFields(&s),
		func() error {
			switch {
			case f.Connected[s.ID]:
			case sessions == nil && f.Limit > 0: // a session is large, and growing the page by steps would cost more than reading it
				sessions = append(make([]session.Session, 0, min(f.Limit, 128)), s)
			case len(sessions) < f.Limit:
				sessions = append(sessions, s)
			default:
				more = true
				return errEnough
			}
			return nil
		})
	return sessions, more, err
}

// nameMachines gives the sessions of a page their machines' names.
func (t *tx) nameMachines(page *Page) error {
	var m session.Machine
	names := map[string]string{}
	err := t.each(`SELECT id, name FROM machines`, nil, []any{&m.ID, &m.Name}, func() error {
		names[m.ID] = m.Name
		return nil
	})
	for _, sessions := range [][]session.Session{page.Connected, page.Pinned, page.Sessions} {
		for i := range sessions {
			sessions[i].Machine.Name = names[sessions[i].Machine.ID]
		}
	}
	return err
}
