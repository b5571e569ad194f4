package catalog

import (
	"context"
	"fmt"
	"slices"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// ListQuery selects one page of a list.
type ListQuery struct {
	store.FolderList
	Size   int
	Cursor string // the Next of the page before; empty for the first
	// Live holds the ids of the folder's live sessions, which are listed even if they
	// have done nothing yet. Flush comes between reading them and listing.
	Live []string
}

// Page is one page of a list.
type Page struct {
	Sessions []session.Session
	Next     string // empty on the last page
}

// listCursor is how far a pass over a list has got.
type listCursor struct {
	List  uint64 // a digest of the list
	After store.ListPosition
	// Early holds digests of the sessions that were listed before they had a sort
	// key. It alone may move back, from when we met them to when they last spoke.
	Early []uint64
}

// List returns a page of at most q.Size sessions. One pass over the pages gives no
// session twice, unless it is unpinned meanwhile.
func (c *Catalog) List(ctx context.Context, q ListQuery) (Page, error) {
	list := session.KeyOf(fmt.Sprintf("%#v", q.FolderList))
	at, filter := listCursor{List: list}, store.FolderFilter{FolderList: q.FolderList, Live: q.Live}
	if q.Cursor != "" {
		at.List = 0
		if !decodeCursor(q.Cursor, &at) || at.List != list {
			return Page{}, session.Refuse(session.Invalid, "invalid_cursor", "cursor must be the nextCursor of a page of the same list")
		}
		filter.After = &at.After
	}
	filter.Limit = q.Size + len(at.Early) + 1
	sessions, err := c.Store.FolderPage(ctx, filter)
	if err != nil {
		return Page{}, explainGroup(err)
	}
	sessions = slices.DeleteFunc(sessions, func(s session.Session) bool { return slices.Contains(at.Early, session.KeyOf(s.ID)) })
	if len(sessions) <= q.Size {
		return Page{Sessions: sessions}, nil
	}
	sessions = sessions[:q.Size]
	for i := range sessions {
		at.After = q.PositionOf(&sessions[i])
		if sessions[i].LastSeen == 0 {
			at.Early = append(at.Early, session.KeyOf(sessions[i].ID))
		}
	}
	return Page{sessions, encodeCursor(at)}, nil
}
