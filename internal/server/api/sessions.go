package api

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"

	"whowaits/internal/history/cost"
	"whowaits/internal/history/store"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// unknownClient stands for sessions whose client has no name.
const unknownClient = "Unknown client"

// catchUp makes the store at least as fresh as any live view or version shown
// so far. If the store cannot be written, what it has is still worth reading.
func (a *API) catchUp(ctx context.Context) {
	if err := a.Catalog.Flush(ctx); err != nil {
		slog.Debug("reading history that lacks the latest live changes", "error", err)
	}
}

type listInput struct {
	Paging
	Client  string `query:"client" doc:"An exact name"`
	Query   string `query:"q" maxLength:"1000" doc:"Part of the title, directory, project, client, agent's label or workspace, whatever its case and accents. A leading ~ is the home folder"`
	Project string `query:"project" maxLength:"4096" doc:"A project, in full; or any other folder, or the name of one, with those below it"`
	ID      string `query:"id" maxLength:"1000" doc:"Part of the id; it finds archived sessions too"`
	Changed string `query:"changed" maxLength:"4096" doc:"Only sessions that edited this file: its last parts, or a whole path, which stands for the same file in the project's other worktrees too"`
	Parent  string `query:"parent" doc:"List this session's subagents instead"`
	Machine string `query:"machine" doc:"A machine's name or id"`

	Archived bool   `query:"archived" doc:"List the archived sessions, which are otherwise left out"`
	Pinned   bool   `query:"pinned" doc:"Only pinned sessions"`
	Group    string `query:"group" maxLength:"1000" doc:"Only the members of the group with this id"`
}

func (a *API) listSessions(ctx context.Context, in *listInput) (*wire.SessionPage, error) {
	limit, err := in.limit(50, 500)
	if err != nil {
		return nil, err
	}
	filter := store.ListFilter{Limit: limit, Query: in.Query, IDPart: session.Clean(in.ID), Parent: session.Clean(in.Parent)}
	filter.Archived, filter.Pinned, filter.Group = in.Archived, in.Pinned, session.Clean(in.Group)
	filter.Client, filter.Machine = clientNamed(in.Client), session.Clean(in.Machine)
	filter.Project = a.folder(in.Project)
	filter.Changed = in.Changed
	if in.Before != "" {
		filter.Before, filter.EndedAfter, err = parseListCursor(in.Before)
		if err != nil {
			return nil, err
		}
	}
	var mark session.Time
	filter.Connected, mark = a.Hub.Membership()
	a.catchUp(ctx)
	edits := a.Catalog.Edits()
	page, err := a.Store.List(ctx, filter)
	if err != nil {
		return nil, err
	}

	out := wire.SessionPage{
		Running: []wire.Session{}, Pinned: a.sessions(page.Pinned, nil), Sessions: a.sessions(page.Sessions, nil),
		Total: page.Total, Clients: wire.List(page.Clients, clientTotalOf), Edits: edits,
	}
	if filter.Before == nil {
		out.Running = a.sessions(page.Connected, filter.Connected)
	}
	addEdits(&out, page.Edits)
	if page.More {
		last := store.PositionOf(&page.Sessions[len(page.Sessions)-1])
		// A running session that sorts below this page would be met again if it ended.
		if filter.Before == nil && slices.ContainsFunc(page.Connected, func(s session.Session) bool { return last.Compare(store.PositionOf(&s)) < 0 }) {
			filter.EndedAfter = mark
		}
		out.Next = new(listCursor(last, filter.EndedAfter))
	}
	return &out, nil
}

// listCursor writes LAST_SEEN|ID, or LAST_SEEN@MARK|ID where the pass must skip
// the sessions that ended after it began.
func listCursor(last store.Position, mark session.Time) string {
	cursor := formatSeconds(last.LastSeen)
	if mark != 0 {
		cursor += "@" + formatSeconds(mark)
	}
	return cursor + "|" + last.ID
}

func parseListCursor(cursor string) (*store.Position, session.Time, error) {
	times, id, _ := strings.Cut(cursor, "|")
	seen, began, marked := strings.Cut(times, "@")
	lastSeen, ok := parseSeconds(seen)
	mark, markOK := parseSeconds(began)
	if id == "" || !ok || marked && !markOK {
		return nil, 0, errBadCursor
	}
	return &store.Position{LastSeen: lastSeen, ID: session.Clean(id)}, mark, nil
}

func (a *API) getSession(ctx context.Context, in *IDPath) (*wire.Session, error) {
	connected := a.Hub.Connected()[in.ID]
	a.catchUp(ctx)
	record, err := a.Store.Record(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	out := a.sessionOf(&record.Session, connected)
	out.WithSubagents, err = a.family(ctx, &record.Session)
	return &out, err
}

func (a *API) markSeen(ctx context.Context, in *IDPath) error {
	held, err := a.Control.Seen(ctx, in.ID)
	if err == nil && !held {
		_, err = a.Store.Record(ctx, in.ID)
	}
	return err
}

func (a *API) sessions(all []session.Session, connected map[string]bool) []wire.Session {
	out, costs := make([]wire.Session, len(all)), store.Costs(a.Prices)
	for i := range all {
		out[i] = pricedSession(&all[i], connected[all[i].ID], costs(all[i].Spending))
	}
	return out
}

func (a *API) sessionOf(s *session.Session, connected bool) wire.Session {
	return pricedSession(s, connected, store.CostOf(a.Prices, s.Spending))
}

func pricedSession(s *session.Session, connected bool, spent cost.Sum) wire.Session {
	out := wire.Session{
		ID: s.ID, PID: wire.OrNull(s.PID), Client: wire.OrNull(s.Client), ClientVersion: wire.OrNull(s.ClientVersion),
		Project: wire.OrNull(s.ProjectOr(s.Directory)), Worktree: s.Worktree,
		Directory: wire.OrNull(s.Directory), Workspace: wire.OrNull(s.Workspace), StartedAt: cmp.Or(s.StartedAt, s.FirstSeen).Seconds(), LastSeen: s.ShownLastSeen().Seconds(),
		Connected: connected, Calls: s.Calls, Errors: s.Errors, LastTool: wire.OrNull(s.LastTool),
		Title: s.DisplayTitle(), Branch: wire.OrNull(s.Branch), Model: wire.OrNull(s.Model), Machine: s.Machine.Name, MachineID: s.Machine.ID,
		ParentID: wire.OrNull(s.ParentID), Orphan: s.Orphan,
		ForkedFrom: wire.OrNull(s.ForkedFrom), Prompts: s.Prompts, Tokens: wire.Tokens(s.Tokens),
		SourceMissing: s.SourceMissing, HasInherited: s.Inherited > 0, ClockSkew: s.ClockSkew,
		Renamed: s.UserName != "", Pinned: s.PinnedAt != 0, Archived: s.Archived, Group: wire.OrNull(s.GroupID),
		Cost: costOf(spent),
	}
	if !connected {
		out.EndedAt = wire.OrNull(s.EndedAt.Seconds())
	}
	return out
}

func clientTotalOf(c store.ClientCount) wire.ClientTotal {
	return wire.ClientTotal{
		Client: cmp.Or(c.Client, unknownClient), Sessions: c.Sessions, Connected: c.Connected, Calls: c.Calls, Errors: c.Errors,
		Prompts: c.Prompts, Tokens: wire.Tokens(c.Tokens), LastSeen: c.LastSeen.Seconds(),
		Archived: c.Archived, ArchivedConnected: c.ArchivedConnected,
	}
}
