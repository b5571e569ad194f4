package spool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// Forget removes every word of some sessions from the file. It fails while a write that names one still waits.
func (s *Spool) Forget(ctx context.Context, ids []string) error {
	list, err := json.Marshal(ids)
	if err != nil {
		return err
	}
	s.adding.Lock()
	defer s.adding.Unlock()
	var waiting, busy, frames, moved int
	err = s.file.QueryRowContext(ctx, `SELECT COUNT(*) FROM queue, json_each(?) WHERE instr(item, CAST(json_quote(value) AS BLOB))`, string(list)).Scan(&waiting)
	if err == nil {
		_, err = s.file.ExecContext(ctx, `
			DELETE FROM entries WHERE session_id IN (SELECT value FROM json_each(?1));
			DELETE FROM sessions WHERE id IN (SELECT value FROM json_each(?1));
			VACUUM`, string(list))
	}
	if err == nil {
		err = s.file.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved)
	}
	if err == nil && waiting+busy > 0 {
		err = errors.New("it is still in use")
	}
	if err != nil {
		return fmt.Errorf("clear the spool: %w", err)
	}
	return nil
}
