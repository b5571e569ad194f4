package fleet

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"whowaits/internal/notify"
)

// claimSlack is how much later than another a machine may see the same need begin.
const claimSlack = 5 * time.Second

// A claim stands for a need that is worded alike and is no younger than it, and for only one of each machine's.
const claimSQL = `
	WITH joined AS (
		UPDATE notify_claims SET machines = machines || $4::text
		WHERE key = $1 AND need = $2 AND (wording = $3 OR '' IN (wording, $3)) AND $4 <> ALL(machines) AND ts >= ` + databaseNow + ` - $5
		RETURNING 1
	)
	INSERT INTO notify_claims (key, need, wording, ts, machines)
	SELECT $1, $2, $3, ` + databaseNow + `, ARRAY[$4] WHERE NOT EXISTS (SELECT 1 FROM joined)
	ON CONFLICT (key, need) DO UPDATE SET wording = excluded.wording, ts = excluded.ts, machines = excluded.machines
	RETURNING 1`

// Claim implements notify.Options.Claim: of the machines that see one need, the first to ask sends it.
func (l *Link) Claim(ctx context.Context, needs []notify.Need) (taken map[string]bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	taken = map[string]bool{}
	batch := &pgx.Batch{}
	batch.Queue(`SELECT pg_advisory_xact_lock(hashtext('whowaits claims'))`)
	batch.Queue(`DELETE FROM notify_claims WHERE ts < `+databaseNow+` - $1`, forgottenAfter.Milliseconds())
	for _, n := range needs {
		batch.Queue(claimSQL, rowKey(n.SessionID), n.Kind, n.Wording, l.Machine.ID, (n.Age + claimSlack).Milliseconds()).Query(func(rows pgx.Rows) error {
			taken[n.SessionID] = !rows.Next()
			return nil
		})
	}
	if err := l.Pool.SendBatch(ctx, batch).Close(); err != nil {
		return nil, err
	}
	return taken, nil
}
