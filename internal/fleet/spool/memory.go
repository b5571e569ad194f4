package spool

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"slices"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// keptEntries is no less than the live view holds.
const keptEntries = 2000

// remember keeps what a write says of the live view, for as long as that shows it, and a receipt.
func (s *Spool) remember(ctx context.Context, tx *sql.Tx, it *item) error {
	var err error
	exec := func(query string, args ...any) {
		if err == nil {
			_, err = tx.ExecContext(ctx, query, args...)
		}
	}
	encode := func(value any) []byte {
		data, failure := json.Marshal(value)
		err = cmp.Or(err, failure)
		return data
	}
	for _, e := range it.Entries {
		exec(`INSERT INTO entries (session_id, ts, status, entry) VALUES (?, ?, ?, ?)`, e.SessionID, e.At, e.To, encode(e))
	}
	for _, p := range it.Presence {
		if s.history.Excludes(p.Directory) || s.history.WasDeleted(p.SessionID) {
			continue
		}
		r := s.view.Held(p.SessionID)
		r.ID, r.Client, r.Directory = p.SessionID, cmp.Or(r.Client, p.Client), cmp.Or(r.Directory, p.Directory)
		var unseenAt session.Time
		r.EndedAt, r.Attention = p.EndedAt, p.Attention
		if p.Attention.Unseen() {
			unseenAt = p.Attention.ResultAt
		}
		exec(`REPLACE INTO sessions (id, unseen_at, record) VALUES (?, ?, ?)`, r.ID, unseenAt, encode(r))
	}
	if r := it.Receipt; r != nil {
		exec(`DELETE FROM receipts WHERE ts < ?`, r.At.Add(-store.ReceiptLife))
		exec(`REPLACE INTO receipts (key, ts, state, queued) VALUES (?, ?, ?, ?)`, r.Key, r.At, r.State, r.Queued)
	}
	if f := it.Merge; f != nil {
		const stretch = ` WHERE session_id = ?1 AND ts <= ?2
			AND ts > (SELECT COALESCE(MAX(ts), 0) FROM entries WHERE session_id = ?1 AND ts <= ?2 AND status = 'gone')`
		exec(`DELETE FROM entries`+stretch+` AND ts >= ?3`, f.Placeholder, f.At, f.Overlap)
		exec(`UPDATE entries SET session_id = ?3`+stretch, f.Placeholder, f.At, f.SessionID)
		exec(`DELETE FROM sessions WHERE id = ?`, f.Placeholder)
	}
	return err
}

// sweep forgets what the live view no longer has, such as a deleted session.
func (s *Spool) sweep(ctx context.Context) {
	s.adding.Lock()
	defer s.adding.Unlock()
	known, err := json.Marshal(slices.AppendSeq([]string{}, maps.Keys(s.view.Known())))
	if err == nil {
		_, err = s.file.ExecContext(ctx, `
			DELETE FROM entries WHERE session_id NOT IN (SELECT value FROM json_each(?1)) OR id <= (SELECT MAX(id) FROM entries) - ?2;
			DELETE FROM sessions WHERE id NOT IN (SELECT value FROM json_each(?1))`, string(known), keptEntries)
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("cannot tidy the spool", "error", err)
	}
}

// Record returns a session as the database has it, with the presence that is still on
// its way there. In an outage it returns what is remembered, or session.ErrNotFound.
func (s *Spool) Record(ctx context.Context, id string) (session.Record, error) {
	behind := s.Status().Writes > 0
	record, err := s.history.Record(ctx, id)
	if !behind && !away(err) {
		return record, err
	}
	kept, failure := s.records(ctx, `WHERE id = ?`, id)
	switch {
	case failure != nil:
		return record, failure
	case len(kept) == 0 && away(err):
		return record, session.ErrNotFound
	case len(kept) == 0:
		return record, err
	case err != nil:
		return kept[0], nil
	}
	record.Attention, record.EndedAt = kept[0].Attention, kept[0].EndedAt
	return record, nil
}

// Subagents returns what the store does, and none in an outage.
func (s *Spool) Subagents(ctx context.Context, parentID string, limit int) ([]session.Record, error) {
	records, err := s.history.Subagents(ctx, parentID, limit)
	if away(err) {
		return nil, nil
	}
	return records, err
}

// Unseen returns what the store does, from memory if that is away or behind.
func (s *Spool) Unseen(ctx context.Context, limit int) ([]session.Record, error) {
	if s.Status().Writes == 0 {
		if records, err := s.history.Unseen(ctx, limit); !away(err) {
			return records, err
		}
	}
	return s.records(ctx, `WHERE unseen_at > 0 ORDER BY unseen_at DESC LIMIT ?`, limit)
}

// Timeline returns this machine's newest entries, from memory if the store is away or behind.
func (s *Spool) Timeline(ctx context.Context, f session.TimelineFilter) ([]session.Transition, error) {
	if s.Status().Writes == 0 {
		if entries, err := s.history.Timeline(ctx, f); !away(err) {
			return entries, err
		}
	}
	return decoded[session.Transition](ctx, s.file, `
		SELECT json_set(CAST(entry AS TEXT), '$.SessionID', session_id) FROM entries
		WHERE ts >= ? AND ? IN ('', session_id) ORDER BY ts DESC, id DESC LIMIT ?`, f.Since, f.SessionID, f.Limit)
}

func away(err error) bool {
	return errors.Is(err, session.ErrNoDatabase) || errors.Is(err, context.DeadlineExceeded)
}

func (s *Spool) records(ctx context.Context, clause string, args ...any) ([]session.Record, error) {
	return decoded[session.Record](ctx, s.file, `SELECT record FROM sessions `+clause, args...)
}

// decoded returns the JSON values that a query gives, even if ctx has run out on the database.
func decoded[T any](ctx context.Context, db *sql.DB, query string, args ...any) (all []T, err error) {
	rows, err := db.QueryContext(context.WithoutCancel(ctx), query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var data []byte
		var value T
		if err := rows.Scan(&data); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(data, &value); err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, rows.Err()
}
