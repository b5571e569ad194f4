package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// recheckAfter is how long a pooler is trusted to keep its mode.
const recheckAfter = 10 * time.Second

// errSharedSessions says that a pooler lends our connections to others, which takes
// away what we listen for, our prepared statements and our settings.
var errSharedSessions = errors.New("it is behind a pooler in transaction or statement mode, through which daemons cannot hear of changes; " +
	"use session mode (pool_mode = session in PgBouncer), or connect directly")

var errNoAnswer = errors.New("it let us in and then did not answer, as a pooler does whose pool is full (default_pool_size in PgBouncer)")

// poolerRefusals are PgBouncer's words for what no retry cures. It gives all its errors one code.
var poolerRefusals = []string{
	"unsupported startup parameter", "no such database", "no such user", "authentication failed", "login rejected", "SSL required",
}

// refusedByPooler reports whether err says that a pooler, as it is set up, will never serve us.
func refusedByPooler(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	for _, words := range poolerRefusals {
		if ok && refusal.Code == "08P01" && strings.Contains(refusal.Message, words) {
			return true
		}
	}
	return errors.Is(err, errSharedSessions)
}

// prepareSessions has each connection of config check that its session is its own, and then apply
// settings, unless the URL gives other values. A pooler would refuse them as start-up parameters.
func prepareSessions(config *pgconn.Config, settings map[string]string) {
	var calls []string
	var args [][]byte
	for name, value := range settings {
		if given := config.RuntimeParams[name]; given != "" {
			value = given
		}
		delete(config.RuntimeParams, name)
		args = append(args, []byte(name), []byte(value))
		calls = append(calls, fmt.Sprintf("set_config($%d, $%d, false)", len(args)-1, len(args)))
	}
	plain := config.Copy()
	var checkedAt atomic.Int64 // the check takes a second connection, so one serves for a while
	config.ValidateConnect = func(ctx context.Context, conn *pgconn.PgConn) (err error) {
		defer func() {
			if pgconn.Timeout(err) {
				err = errNoAnswer
			}
		}()
		if plain.ValidateConnect != nil { // from target_session_attrs
			if err := plain.ValidateConnect(ctx, conn); err != nil {
				return err
			}
		}
		if time.Since(time.UnixMilli(checkedAt.Load())).Abs() > recheckAfter {
			if err := checkOwnSession(ctx, conn, plain); err != nil {
				return err
			}
			checkedAt.Store(time.Now().UnixMilli())
		}
		return conn.ExecParams(ctx, `SELECT `+strings.Join(calls, ", "), args, nil, nil, nil).Read().Err
	}
}

// checkOwnSession returns errSharedSessions if conn does not have one server process to itself.
func checkOwnSession(ctx context.Context, conn *pgconn.PgConn, config *pgconn.Config) error {
	ours, err := serverPID(ctx, conn)
	if err != nil || ours == strconv.Itoa(int(conn.PID())) { // a pooler makes up the pid that it greets with
		return err
	}
	other, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = other.Close(ctx) }()
	const rounds = 3 // on a busy pool, each may get its own process by chance
	for range rounds {
		theirs, err := serverPID(ctx, other)
		if err != nil {
			return err
		}
		again, err := serverPID(ctx, conn)
		if err != nil {
			return err
		}
		if theirs == ours || again != ours {
			return errSharedSessions
		}
	}
	return nil
}

// serverPID names the process that serves conn.
func serverPID(ctx context.Context, conn *pgconn.PgConn) (string, error) {
	result := conn.ExecParams(ctx, `SELECT pg_backend_pid()`, nil, nil, nil, nil).Read()
	if result.Err != nil || len(result.Rows) == 0 {
		return "", result.Err
	}
	return string(result.Rows[0][0]), nil
}
