package api

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"whowaits/internal/history/search"
	"whowaits/internal/history/store"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

type searchInput struct {
	Paging
	Days
	Query     string `query:"q" doc:"Words, \"a phrase\" or a prefix*. Any text is a valid query"`
	Client    string `query:"client" doc:"An agent's exact name"`
	Project   string `query:"project" doc:"A project or any folder, or the name of one; it covers those below it"`
	Branch    string `query:"branch" doc:"An exact name"`
	Machine   string `query:"machine" doc:"A machine's name or id"`
	Kind      string `query:"kind" doc:"Any of title, prompt, reply, tool_input and tool_output, separated by commas"`
	SessionID string `query:"session_id" doc:"List every matching message of this session"`
}

func (in *searchInput) filter() (f store.SearchFilter, err error) {
	f = store.SearchFilter{
		Query: search.Parse(in.Query), Client: clientNamed(in.Client), Machine: session.Clean(in.Machine),
		Branch: session.Clean(in.Branch), SessionID: session.Clean(in.SessionID),
	}
	for name := range strings.FieldsFuncSeq(in.Kind, func(r rune) bool { return r == ',' || r == ' ' }) {
		kind := slices.Index(search.KindNames[:], strings.ToLower(name))
		if kind < 0 {
			return f, newError(http.StatusBadRequest, "invalid_kind", "kind takes any of "+strings.Join(search.KindNames[:], ", "))
		}
		f.Kinds |= search.Kind(kind).Set()
	}
	since, until, _, err := in.span()
	if err != nil {
		return f, err
	}
	if !since.IsZero() {
		f.Since = session.TimeOf(since)
	}
	if !until.IsZero() {
		f.Until = session.TimeOf(until)
	}
	f.Limit, err = in.limit(20, 500)
	if err != nil || in.Before == "" {
		return f, err
	}
	if f.SessionID != "" {
		_, f.After, err = in.bySeq()
	} else {
		f.Before, _, err = parseListCursor(in.Before)
	}
	return f, err
}

func (a *API) search(ctx context.Context, in *searchInput) (*wire.SearchPage, error) {
	filter, err := in.filter()
	if err != nil {
		return nil, err
	}
	filter.Project = a.folder(in.Project)
	connected := a.Hub.Connected()
	page, err := a.Store.Search(ctx, filter)
	if err != nil {
		return nil, err
	}
	out := wire.SearchPage{Results: make([]wire.Hit, len(page.Hits))}
	for i, hit := range page.Hits {
		out.Results[i] = wire.Hit{
			SessionID: hit.Session.ID, MessageID: wire.OrNull(hit.ID), Kind: search.KindNames[hit.Kind], Tool: hit.Tool, At: hit.At.Seconds(),
			Snippet: hit.Snippet.String(), Session: a.sessionOf(hit.Session, connected[hit.Session.ID]),
		}
		for _, part := range hit.Snippet {
			out.Results[i].Parts = append(out.Results[i].Parts, wire.SnippetPart(part))
		}
	}
	switch {
	case page.More && filter.SessionID != "":
		out.Next = new(strconv.Itoa(page.After))
	case page.More:
		out.Next = new(listCursor(page.Before, 0))
	}
	return &out, nil
}

// clientNamed returns the filter for a client as this dialect names it, or nil for any.
func clientNamed(name string) *string {
	if name == unknownClient {
		return new("")
	}
	return wire.OrNull(session.Clean(name))
}

type facetsInput struct {
	Project string `query:"project" doc:"A project or any folder"`
}

func (a *API) listFacets(ctx context.Context, in *facetsInput) (*wire.Facets, error) {
	const most = 500
	projects, branches, err := a.Store.Facets(ctx, a.folder(in.Project), most)
	return &wire.Facets{Projects: append([]string{}, projects...), Branches: append([]string{}, branches...)}, err
}
