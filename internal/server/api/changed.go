package api

import (
	"whowaits/internal/history/store"
	"whowaits/internal/server/wire"
)

// addEdits gives each listed session its edit of the file that the list was asked about.
func addEdits(page *wire.SessionPage, edits map[string]store.Edit) {
	for _, list := range [][]wire.Session{page.Running, page.Pinned, page.Sessions} {
		for i := range list {
			if edit, found := edits[list[i].ID]; found {
				list[i].Edit = &wire.EditLink{SessionID: edit.SessionID, MessageID: edit.MessageID, Path: edit.Path}
			}
		}
	}
}
