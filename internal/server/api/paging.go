package api

import (
	"errors"
	"math"
	"net/http"
	"strconv"

	"whowaits/internal/session"
)

// Paging holds the parameters that every paged route takes. They arrive as
// text, so that a number too large for an int is clamped like any other.
type Paging struct {
	Limit  string `query:"limit" doc:"The most rows wanted, an integer; clamped to the route's range"`
	Before string `query:"before" doc:"The next of an earlier page"`
}

func (p *Paging) limit(usual, most int) (int, error) {
	if p.Limit == "" {
		return usual, nil
	}
	n, err := strconv.Atoi(p.Limit)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, newError(http.StatusBadRequest, "invalid_limit", "limit must be an integer")
	}
	return min(max(n, 1), most), nil
}

// bySeq reads the parameters of a route whose cursor is a message's id.
func (p *Paging) bySeq() (limit, before int, err error) {
	limit, err = p.limit(200, 1000)
	if err != nil || p.Before == "" {
		return limit, 0, err
	}
	before, err = strconv.Atoi(p.Before)
	if err != nil || before < 1 {
		return 0, 0, errBadCursor
	}
	return limit, before, nil
}

// cutPage takes rows of which one more than limit was asked for, to tell whether a page
// follows. It returns the page, and the cursor of the next or nil.
func cutPage[Row any](rows []Row, limit int, cursor func(last Row) string) (page []Row, next *string) {
	if len(rows) <= limit {
		return rows, nil
	}
	return rows[:limit], new(cursor(rows[limit-1]))
}

func formatSeconds(t session.Time) string {
	return strconv.FormatFloat(t.Seconds(), 'f', -1, 64)
}

func parseSeconds(text string) (session.Time, bool) {
	seconds, err := strconv.ParseFloat(text, 64)
	return session.Time(math.Round(seconds * 1000)), err == nil && math.Abs(seconds) < 1e15
}
