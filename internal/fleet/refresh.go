package fleet

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// Refresh has every daemon read afresh, after a write that none of them made.
func Refresh(ctx context.Context, config *pgx.ConnConfig) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	return errors.Join(notify(ctx, conn, syncTopic, ""), conn.Close(ctx))
}
