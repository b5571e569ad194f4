package workspaces

import (
	"net/http"
	"strconv"
	"strings"

	"whowaits/internal/session"
)

const (
	defaultSearchResults = 20
	maxSearchResults     = 50
)

type searchResult struct {
	Session listRow `json:"session"`
	Snippet string  `json:"snippet"`
}

func (a *API) searchSessions(c call) (any, error) {
	text := strings.Join(strings.Fields(c.URL.Query().Get("q")), " ")
	if text == "" {
		return nil, session.Refuse(session.Invalid, "invalid_search_query", "q must have text")
	}
	limit, err := countParam(c.Request, "maxResults", defaultSearchResults, maxSearchResults, "invalid_search_max_results")
	if err != nil {
		return nil, err
	}
	live, err := a.flushedLive(c.Context(), c.ws)
	if err != nil {
		return nil, err
	}
	matches, err := a.Catalog.Store.SearchTitles(c.Context(), c.ws.Dir, text, limit)
	if err != nil {
		return nil, err
	}
	results := make([]searchResult, len(matches))
	for i := range matches {
		results[i] = searchResult{listRowOf(&matches[i].Session, live), matches[i].Text}
	}
	return map[string]any{"results": results}, nil
}

// countParam returns a query parameter that must lie from 1 to most, or else is refused under code.
func countParam(r *http.Request, name string, absent, most int, code string) (int, error) {
	if !r.URL.Query().Has(name) {
		return absent, nil
	}
	n, err := strconv.Atoi(r.URL.Query().Get(name))
	if err != nil || n < 1 || n > most {
		return 0, session.Refuse(session.Invalid, code, "%s must be a whole number from 1 to %d", name, most)
	}
	return n, nil
}
