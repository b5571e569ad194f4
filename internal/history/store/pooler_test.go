package store

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/session"
)

func TestAPoolerInSessionModeServes(t *testing.T) {
	direct := newLocation(t)
	for _, url := range []string{direct, postgres.Pooler(t, direct)} {
		s, err := Open(t.Context(), url+"&lock_timeout=7s", session.Machine{ID: "m"})
		must(t, err)
		var settings string
		must(t, s.write(t.Context(), func(t *tx) error {
			t.scan(`SELECT concat_ws(' ', current_setting('application_name'), current_setting('enable_seqscan'), current_setting('lock_timeout'))`, nil, &settings)
			return nil
		}))
		if settings != "whowaits off 7s" {
			t.Errorf("the settings are %q", settings)
		}

		config, err := PostgresConfig(url)
		must(t, err)
		listener, err := pgx.ConnectConfig(t.Context(), config)
		must(t, err)
		_, err = listener.Exec(t.Context(), `LISTEN news`)
		must(t, errors.Join(err, s.exec(t.Context(), "notify", `NOTIFY news`)))
		must(t, listener.PgConn().Conn().SetDeadline(time.Now().Add(time.Minute)))
		_, err = listener.WaitForNotification(t.Context())
		must(t, errors.Join(err, listener.Close(t.Context()), s.Close()))
	}
}

func TestAPoolerThatCannotServeIsNotWaitedFor(t *testing.T) {
	direct := newLocation(t)
	pooled := postgres.Pooler(t, direct)
	for _, tc := range []struct{ url, want string }{
		{postgres.Pooler(t, direct, "pool_mode=transaction"), "use session mode"},
		{postgres.Pooler(t, direct, "pool_mode=transaction", "server_round_robin=1", "min_pool_size=5"), "use session mode"},
		{postgres.Pooler(t, direct, "pool_mode=statement"), "use session mode"},
		{pooled + "&work_mem=8MB", "unsupported startup parameter: work_mem"},
		{strings.Replace(pooled, pgtest.Password, "wrong", 1), "authentication failed"},
		{strings.Replace(pooled, "/test", "/other", 1), "no such database"},
	} {
		_, err := Open(t.Context(), tc.url, session.Machine{ID: "m"})
		if err == nil || errors.Is(err, session.ErrNoDatabase) || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("want a final error with %q, got %v", tc.want, err)
		}
	}
}

func TestAPoolerThatIsFullIsWaitedFor(t *testing.T) {
	direct := newLocation(t)
	for _, setting := range []string{"max_client_conn", "default_pool_size"} {
		_, err := Open(t.Context(), postgres.Pooler(t, direct, setting+"=1")+"&connect_timeout=2", session.Machine{ID: "m"})
		if !errors.Is(err, session.ErrNoDatabase) || !strings.Contains(err.Error(), setting) {
			t.Errorf("at its %s it gave %v", setting, err)
		}
	}
}
