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
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"whowaits/internal/session"
)

const (
	channel = "whowaits"
	// probeEvery is how long the line may be silent before it is tested, and probeTime how long a test may take.
	probeEvery, probeTime = 2 * time.Second, 3 * time.Second
	redialEvery           = 500 * time.Millisecond
)

var numbers = regexp.MustCompile(`\d+`)

// Link is one daemon's line to the others.
type Link struct {
	Pool    *pgxpool.Pool
	Machine session.Machine

	mu       sync.Mutex
	hearers  map[string][]func(note string)
	watchers []func(down error)
}

// NewLink returns a link that has not connected yet.
func NewLink(ctx context.Context, config *pgx.ConnConfig, machine session.Machine) (*Link, error) {
	poolConfig, err := pgxpool.ParseConfig(config.ConnString())
	if err != nil {
		return nil, err
	}
	poolConfig.ConnConfig, poolConfig.MaxConns = config, 2
	pool, err := pgxpool.NewWithConfig(ctx, poolConfig)
	return &Link{Pool: pool, Machine: machine, hearers: map[string][]func(string){}}, err
}

// On has hear told of each notice on a topic, our own included, and with an empty note
// after each connect, since some may have been missed. hear must not block. Call On before Run.
func (l *Link) On(topic string, hear func(note string)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.hearers[topic] = append(l.hearers[topic], hear)
}

// Watch has watch told why the line is down, again if the reason changes, and nil once it is up. It must not block.
func (l *Link) Watch(watch func(down error)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.watchers = append(l.watchers, watch)
}

// executor is a pool or a transaction.
type executor interface {
	Exec(ctx context.Context, query string, args ...any) (pgconn.CommandTag, error)
}

// notify tells every daemon a short note, such as an id. In a transaction it goes with the commit.
func notify(ctx context.Context, db executor, topic, note string) error {
	_, err := db.Exec(ctx, `SELECT pg_notify($1, $2)`, channel, topic+" "+note)
	return err
}

// Notify tells every daemon a short note on a topic.
func (l *Link) Notify(ctx context.Context, topic, note string) error {
	return notify(ctx, l.Pool, topic, note)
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
		select {
		case <-ctx.Done():
			return
		case <-time.After(redialEvery):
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
	for err == nil {
		silence, cancel := context.WithTimeout(ctx, probeEvery)
		var notice *pgconn.Notification
		notice, err = conn.WaitForNotification(silence)
		cancel()
		if err == nil {
			topic, note, _ := strings.Cut(notice.Payload, " ")
			l.pass(topic, note)
		} else if pgconn.Timeout(err) {
			err = probe()
		}
	}
	return err
}

func (l *Link) pass(topic, note string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, hear := range l.hearers[topic] {
		hear(note)
	}
}

func (l *Link) tell(down error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, watch := range l.watchers {
		watch(down)
	}
	for _, hearers := range l.hearers {
		for i := 0; i < len(hearers) && down == nil; i++ {
			hearers[i]("")
		}
	}
}
