package ingest

import (
	"context"
	"errors"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// KeepStored sees to it that the originals beside a backup hold all its messages of a session,
// unless another store has them too. No index may be running on the backup.
func KeepStored(ctx context.Context, backup, other *store.Store, id string) error {
	cursor, err := backup.Cursor(ctx, id)
	if err != nil {
		return err
	}
	kept, err := backup.Originals().Session(id)
	if err != nil {
		return err
	}
	held, err := heldMessages(&cursor, kept)
	if err != nil || held >= cursor.Stored {
		return err
	}
	stored, err := backup.Conversation(ctx, id, 0)
	if err != nil {
		return err
	}
	theirs, err := other.Conversation(ctx, id, 0)
	if err != nil && !errors.Is(err, session.ErrNotFound) {
		return err
	}
	if _, lacking := session.WeaveMessages(stored.Said, theirs.Said); lacking > 0 {
		_, err := keepStrays(kept, &stored, &cursor, held, nil)
		return err
	}
	return nil
}
