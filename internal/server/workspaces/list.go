package workspaces

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"whowaits/internal/control/catalog"
	"whowaits/internal/control/host"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
	"whowaits/internal/workspace"
)

const (
	defaultListSize = 20
	maxListSize     = 100
)

// listRow is a session in a list.
type listRow struct {
	summary
	IsArchived    bool `json:"isArchived"`
	*organization      // nil unless the view is the organized one
}

func (a *API) listSessions(c call) (any, error) {
	query := c.URL.Query()
	list, err := listOf(c.ws.Dir, query)
	if err != nil {
		return nil, err
	}
	live, err := a.flushedLive(c.Context(), c.ws)
	if err != nil {
		return nil, err
	}
	if list.Archived {
		live = nil
	}
	page, err := a.Catalog.List(c.Context(), catalog.ListQuery{
		FolderList: list, Size: listSize(query.Get("size")), Cursor: query.Get("cursor"), Live: slices.Collect(maps.Keys(live)),
	})
	if err != nil {
		return nil, err
	}
	rows := make([]listRow, len(page.Sessions))
	for i := range rows {
		rows[i] = listRowOf(&page.Sessions[i], live)
		if list.PinnedFirst {
			rows[i].organization = organizationOf(&page.Sessions[i].Labels)
		}
	}
	return struct {
		Sessions   []listRow `json:"sessions"`
		NextCursor string    `json:"nextCursor,omitempty"`
	}{rows, page.Next}, nil
}

// flushedLive returns ws's live sessions by id, once the store has all that they and
// the version show. For an untrusted workspace it touches nothing, and returns none.
func (a *API) flushedLive(ctx context.Context, ws *workspace.Workspace) (map[string]host.State, error) {
	if !ws.Trusted {
		return nil, nil
	}
	live := map[string]host.State{}
	for _, s := range a.liveIn(ws) {
		live[s.ID] = s
	}
	if err := a.Catalog.Flush(ctx); err != nil {
		return nil, err
	}
	return live, ws.Usable()
}

// listRowOf describes s. Its name and its times are the stored ones, which a flush has
// made the later.
func listRowOf(s *session.Session, live map[string]host.State) listRow {
	var out summary
	if state, ok := live[s.ID]; ok {
		out = hostedSummary(state)
	}
	out.SessionID, out.WorkspaceCwd, out.ParentSessionID = s.ID, s.Directory, s.ParentID
	out.CreatedAt, out.UpdatedAt = isoTime(s.CreatedAt()), isoTime(s.LastSeen)
	out.SourceType, out.SourceID = s.SourceType, s.SourceID
	out.DisplayName = s.DisplayTitle()
	switch {
	case s.UserName != "":
		out.TitleSource = "manual"
	case s.GivenName() != "":
		out.TitleSource = "auto"
	default:
		if start, cut := strings.CutSuffix(s.FirstPrompt, "…"); cut && utf8.RuneCountInString(s.FirstPrompt) >= session.TitleLength {
			out.DisplayName = start + "..."
		}
	}
	return listRow{summary: out, IsArchived: s.Archived}
}

func listSize(text string) int {
	size, err := strconv.Atoi(text)
	if errors.Is(err, strconv.ErrSyntax) {
		return defaultListSize
	}
	return min(max(size, 1), maxListSize)
}

var sourceFilter = lazyregexp.New(`^[a-z][a-z0-9_-]{0,63}$`)

// listOf returns the list that a query asks for.
func listOf(dir string, q url.Values) (store.FolderList, error) {
	text := func(name string) string { return session.Clean(q.Get(name)) }
	list := store.FolderList{
		Directory: dir, Archived: text("archiveState") == "archived", PinnedFirst: text("view") == "organized",
		ParentID: text("parentSessionId"), SourceType: text("sourceType"), SourceID: text("sourceId"),
	}
	switch group := text("group"); group {
	case "all":
	case "pinned":
		list.PinnedOnly = true
	case "ungrouped":
		list.Ungrouped = true
	default:
		list.GroupID = group
	}
	for _, rule := range []struct {
		name      string
		holds     bool
		code, why string
	}{
		{"view", list.PinnedFirst, "invalid_session_view", "must be organized"},
		{"archiveState", list.Archived || text("archiveState") == "active", "invalid_archive_state", "must be active or archived"},
		{"group", list.PinnedFirst && text("group") != "", "invalid_session_group_filter", "needs a value, and view=organized"},
		{"parentSessionId", !list.PinnedFirst && list.ParentID != "", "invalid_parent_session_filter", "needs a value, and no view"},
		{"sourceType", sourceFilter.MatchString(list.SourceType), "invalid_session_source", "must match " + sourceFilter.String()},
		{"sourceId", list.SourceType != "" && list.SourceID != "", "invalid_session_source", "needs a value, and sourceType"},
	} {
		if q.Has(rule.name) && !rule.holds {
			return list, session.Refuse(session.Invalid, rule.code, "%s %s", rule.name, rule.why)
		}
	}
	return list, nil
}

func (a *API) sessionInfo(c call) (any, error) {
	live, err := a.flushedLive(c.Context(), c.ws)
	if err != nil {
		return nil, err
	}
	active, archived, err := a.Catalog.Store.CountInFolder(c.Context(), c.ws.Dir)
	if err != nil {
		return nil, err
	}
	// The SDK's types allow no other values of expensive and cost.
	body := map[string]any{"active": active, "archived": archived, "total": active + archived, "expensive": true, "cost": "disk_scan"}
	if c.ws.Trusted {
		body["live"] = len(live)
	}
	return body, nil
}
