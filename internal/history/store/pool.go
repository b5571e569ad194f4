package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"time"

	"whowaits/internal/session"
)

const (
	// maxPrepared bounds a connection's statements, some of which vary with a list's length.
	maxPrepared = 128
	// silenceLimit is how long a remote database may take over one statement.
	silenceLimit = 30 * time.Second
	// restAfter is how long a pool goes unused before it lets go of its memory.
	restAfter = 3 * time.Second
)

// pool lends out connections that keep their prepared statements. A sql.Tx
// would prepare each one anew, which costs more than running most of ours.
type pool struct {
	access
	availability *availability
	remote       bool
	idle         chan *tx // one for each connection; its conn is nil until first needed
	unused       *time.Timer
	// committed, if set, hears each commit before its connection is lent again.
	committed func(Commit)
	count     *writeCount // nil unless its commits are counted
}

func (s *Store) newPool(a access, size int) *pool {
	p := &pool{access: a, availability: s.availability, remote: s.database.remote, idle: make(chan *tx, size)}
	for range size {
		p.idle <- &tx{machine: s.machine, remote: p.remote, quotes: quotes{from: s.database.originals}}
	}
	p.unused = time.AfterFunc(restAfter, p.rest)
	return p
}

// rest frees the buffers and caches of the connections that are not lent out. They take
// a millisecond to make again, and a daemon is idle for most of its life.
func (p *pool) rest() {
	for range len(p.idle) {
		select {
		case t := <-p.idle:
			t.codec = codec{}
			if t.conn != nil && !p.remote {
				_ = t.try(`PRAGMA shrink_memory`) // the next transaction will meet the failure too
				t.forgetStatements()
			}
			p.idle <- t
		default:
		}
	}
}

// transact runs do in a transaction. Cancelling ctx ends the wait for a connection,
// but not the transaction, which is short.
func (p *pool) transact(ctx context.Context, do func(*tx) error) error {
	era, down := p.availability.state(ctx)
	if down != nil {
		return down
	}
	var t *tx
	select {
	case t = <-p.idle:
		defer func() { p.unused.Reset(restAfter); p.idle <- t }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if !p.remote {
		t.ctx = context.WithoutCancel(ctx)
		return p.run(t, do)
	}
	return p.runRemote(ctx, era, t, do)
}

// runRemote is run for a database that may fall silent. The transaction ends with an
// outage, at the deadline of ctx, or when one statement takes too long.
func (p *pool) runRemote(ctx, era context.Context, t *tx, do func(*tx) error) error {
	if t.era != era {
		t.disconnect()
	}
	work, abandon := context.WithCancel(era)
	defer abandon()
	if deadline, ok := ctx.Deadline(); ok {
		defer time.AfterFunc(time.Until(deadline), abandon).Stop()
	}
	t.ctx, t.era, t.watchdog = work, era, time.AfterFunc(silenceLimit, abandon)
	defer t.watchdog.Stop()

	reused := t.conn != nil
	t.heard = false
	err := p.run(t, do)
	if reused && !t.heard && t.conn == nil && work.Err() == nil { // it had been closed while idle
		err = p.run(t, do)
	}
	if err == nil || t.conn != nil && !passing(err) {
		return err
	}
	if _, down := p.availability.state(ctx); down != nil {
		return down
	}
	if work.Err() != nil {
		err = errors.New("it did not answer in time")
	}
	return p.availability.outage(err)
}

// run leaves t with no connection if that has failed.
func (p *pool) run(t *tx, do func(*tx) error) (err error) {
	if t.conn == nil {
		t.conn, err = p.db.Conn(t.ctx)
		if err != nil {
			return err
		}
	}
	committed := false
	defer func() {
		t.txState = txState{}
		t.quotes.close()
		if !committed && t.try(`ROLLBACK`) != nil {
			t.disconnect()
		} else if len(t.prepared) > maxPrepared {
			t.forgetStatements()
		}
	}()
	for _, statement := range p.begin {
		if err := t.try(statement); err != nil {
			return err
		}
	}
	t.now = session.Now()
	err = do(t)
	if err == nil {
		t.post()
	}
	if err == nil && p.count != nil {
		err = p.count.countWrite(t, p.availability)
	}
	if t.err != nil && !errors.Is(err, t.err) { // any other error only followed from it
		err = t.err
	}
	if err != nil {
		return err
	}
	err = t.try(`COMMIT`)
	committed = err == nil
	if committed && p.count != nil {
		p.count.known.Add(1)
	}
	if committed && p.committed != nil {
		p.committed(t.commit)
	}
	return err
}

// close waits for the transactions that are running. Later ones fail.
func (p *pool) close() error {
	defer p.suspend()()
	p.unused.Stop()
	return p.db.Close()
}

// suspend waits for the transactions that are running, and closes every connection.
func (p *pool) suspend() (resume func()) {
	p.db.SetMaxIdleConns(0)
	all := make([]*tx, cap(p.idle))
	for i := range all {
		all[i] = <-p.idle
		all[i].disconnect()
	}
	return func() {
		for _, t := range all {
			p.idle <- t
		}
	}
}

func (t *tx) forgetStatements() {
	for _, stmt := range t.prepared {
		_ = stmt.Close()
	}
	t.prepared = nil
}

// disconnect closes t's connection for good, whatever state it is in.
func (t *tx) disconnect() {
	if t.conn != nil {
		_ = t.conn.Raw(hangUp) // it fails only if the connection is closed already
		t.forgetStatements()
		if err := t.conn.Raw(func(any) error { return driver.ErrBadConn }); !errors.Is(err, driver.ErrBadConn) {
			_ = t.conn.Close()
		}
		t.conn = nil
	}
}
