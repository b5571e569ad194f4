// Package fleet joins the daemons that share a PostgreSQL database into one view.
//
// A notice only says that something is worth reading: what counts is in the tables,
// and is read afresh after every reconnect. Nothing here takes the store's turn to
// write, so a long index on one machine delays no status and no answer.
package fleet

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
	"whowaits/internal/sys"
)

const (
	channel = "whowaits"
	// notifySQL takes the channel, and a topic with a short note after a space.
	notifySQL = `SELECT pg_notify($1, $2)`
	// probeEvery is how long the connection may be silent before it is tested, and probeTime how long a test may take.
	probeEvery, probeTime = 2 * time.Second, 3 * time.Second
	redialEvery           = 500 * time.Millisecond
)

var numbers = lazyregexp.New(`\d+`)

// Link is one daemon's connection to the others.
type Link struct {
	Pool    *pgxpool.Pool
	Machine session.Machine
	// Check, if set before Run, is called now and then while the link is up. An error takes it down, to connect anew.
	Check func(context.Context) error

	// These do not change once Run has begun.
	listeners map[string][]func(note string)
	watchers  []func(down error)
}

// NewLink returns a link that has not connected yet.
func NewLink(ctx context.Context, config *pgx.ConnConfig, machine session.Machine) (*Link, error) {
	poolConfig, err := pgxpool.ParseConfig(config.ConnString())
	if err != nil {
		return nil, err
	}
	poolConfig.ConnConfig, poolConfig.MaxConns = config, 2
	pool, err := pgxpool.NewWithConfig(ctx, poolConfig)
	return &Link{Pool: pool, Machine: machine, listeners: map[string][]func(string){}}, err
}

// On calls listener for each notice on a topic, our own included, and with an empty note
// after each connect, since some may have been missed. listener must not block. Call On before Run.
func (l *Link) On(topic string, listener func(note string)) {
	l.listeners[topic] = append(l.listeners[topic], listener)
}

// Watch calls watch with why the connection is down, again if the reason changes, and with nil once it is up.
// It must not block. Call Watch before Run.
func (l *Link) Watch(watch func(down error)) {
	l.watchers = append(l.watchers, watch)
}

// Notify tells every daemon a short note on a topic.
func (l *Link) Notify(ctx context.Context, topic, note string) error {
	_, err := l.Pool.Exec(ctx, notifySQL, channel, topic+" "+note)
	return err
}

// Run listens, and connects again as often as it takes, until ctx ends.
func (l *Link) Run(ctx context.Context) {
	for trouble := ""; ; {
		err := l.listen(ctx, func() {
			if trouble != "" {
				slog.Info("the database is back")
			}
			trouble = ""
		})
		if ctx.Err() != nil {
			return
		}
		if cause, ok := errors.AsType[*net.OpError](err); ok {
			err = cause // the driver repeats it for each way of connecting that it tried
		}
		// The port that we dial from differs each time, and is no news.
		if kind := numbers.ReplaceAllString(err.Error(), "0"); kind != trouble {
			trouble = kind
			slog.Warn("cannot reach the database; will keep trying", "error", err)
			l.tell(err)
			l.Pool.Reset()
		}
		if !sys.Sleep(ctx, redialEvery) {
			return
		}
	}
}

func (l *Link) listen(ctx context.Context, connected func()) error {
	conn, err := pgx.ConnectConfig(ctx, l.Pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	probe := func() error {
		ctx, cancel := context.WithTimeout(ctx, probeTime)
		defer cancel()
		_, err := conn.Exec(ctx, `LISTEN `+channel)
		return err
	}
	if err := probe(); err != nil {
		return err
	}
	connected()
	l.tell(nil)
	for _, listeners := range l.listeners {
		for _, listener := range listeners {
			listener("")
		}
	}
	sound, stop := l.keepChecking(ctx)
	defer stop()
	for err == nil {
		silence, cancel := context.WithTimeout(sound, probeEvery)
		var notice *pgconn.Notification
		notice, err = conn.WaitForNotification(silence)
		cancel()
		if sound.Err() != nil {
			return context.Cause(sound)
		}
		if err == nil {
			topic, note, _ := strings.Cut(notice.Payload, " ")
			for _, listener := range l.listeners[topic] {
				listener(note)
			}
		} else if pgconn.Timeout(err) {
			err = probe()
		}
	}
	return err
}

// keepChecking returns a context that ends with the error of Check.
func (l *Link) keepChecking(ctx context.Context) (sound context.Context, stop func()) {
	sound, fail := context.WithCancelCause(ctx)
	go func() {
		for l.Check != nil && sys.Sleep(sound, probeEvery) {
			if err := l.Check(sound); err != nil {
				fail(err)
			}
		}
	}()
	return sound, func() { fail(nil) }
}

func (l *Link) tell(down error) {
	for _, watch := range l.watchers {
		watch(down)
	}
}

// Refresh has every daemon read afresh, after a write that none of them made.
func Refresh(ctx context.Context, config *pgx.ConnConfig) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, notifySQL, channel, syncTopic+" ")
	return errors.Join(err, conn.Close(ctx))
}
