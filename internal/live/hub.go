// Package live turns observations into statuses, a timeline and a change feed.
//
// Reads are answered from memory, under a lock that is never held across I/O.
// What must outlast a restart goes to a Store in the background; a reader of
// the store calls Flush first to see all that the hub has shown. Subscribers get
// changes in order, and one that falls behind is dropped, never waited for.
//
// Where machines share a database, the view also has the rows that the others
// report. Those are only shown: no status, entry or presence is made of them.
package live

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// Store is where the hub keeps what must outlast a restart.
type Store interface {
	Record(ctx context.Context, id string) (session.Record, error)
	Subagents(ctx context.Context, parentID string, limit int) ([]session.Record, error)
	Unseen(ctx context.Context, limit int) ([]session.Record, error)
	SavePresence(ctx context.Context, all []session.Presence) error
	Timeline(ctx context.Context, f session.TimelineFilter) ([]session.Transition, error)
	AppendTimeline(ctx context.Context, entries []session.Transition) error
	AddUnwatched(ctx context.Context, u session.Unwatched) error
	MergePlaceholder(ctx context.Context, merge session.Merge) error
	PruneTimeline(ctx context.Context, before session.Time) error
}

// Options configures a Hub.
type Options struct {
	Store   Store
	Machine session.Machine
	// Feeds names the feeds that must report before the view is complete.
	Feeds []string
	// Steering is by client.
	Steering map[string]Steering
	// Recording turns the timeline on, and Retention is how long entries stay.
	Recording bool
	Retention time.Duration
	// SharedEdits, if set, reads which files several of some sessions have edited.
	SharedEdits func(ctx context.Context, tops map[string]string) (map[string][]session.SharedFile, error)
	// WatchFile is where to note how far we have watched. With none, no gap is known.
	WatchFile string
	// Moved, if set, is told the folder of a session that is not hosted and has
	// connected or gone. It must not block.
	Moved func(directory string)
	// SumUpTurn, if set, reads what a session's latest turn did, and when that turn began.
	SumUpTurn func(ctx context.Context, id string) (session.TurnSummary, session.Time, error)
	// Locate, if set, returns the place of a session that began in a folder at some time. It may block.
	Locate func(ctx context.Context, directory string, since session.Time) session.Place
}

// maxExited bounds the unseen results of exited processes, which a script that
// runs an agent in a loop would otherwise pile up for ever.
const maxExited = 500

// Hub holds the live sessions. It implements session.Sink.
type Hub struct {
	Options
	startedAt  session.Time
	ready      chan struct{} // closed once every feed has reported
	unsaved    sys.Signal    // raised when there is something to store
	wanting    sys.Signal    // raised when wanted has something
	uncompared sys.Signal    // raised when the rows' shared files may be out of date
	indexed    chan struct{} // closed once the index has been complete
	// watchChanged is raised when the watch file may be out of date.
	watchChanged sys.Signal
	stamp        atomic.Uint64
	saving       sync.Mutex // held across the store's writes, never by a read
	summing      sync.Mutex // held across SumUpTurn, so that many finished rows take one connection

	mu          sync.Mutex
	entries     map[string]*entry
	feeds       map[string]map[string]string           // the session of each holder of each feed
	panes       map[observationKey]session.Observation // what Herdr says, under its own ids
	awaited     map[string]bool
	wanted      map[string]bool // see TakeWanted
	version     session.Version
	progress    session.Progress
	lastEnd     session.Time // the latest endedAt, which rises strictly
	ring        []*session.Transition
	toSave      map[*entry]bool
	toAppend    []*session.Transition
	toMerge     []session.Merge
	unwatched   session.Unwatched // yet to be stored
	lastTick    tick              // zero unless a watchWriter runs
	leftOpen    []leftOpen        // by the last run, until they are judged
	dismissed   map[string]dismissal
	snoozed     map[string]snooze
	alarm       *time.Timer                    // for the next snooze to end
	queues      map[string]queueState          // see SetQueue
	contexts    map[string]session.ContextFill // see SetContexts
	change      Change                         // what the present operation has altered
	subscribers map[*Subscription]bool
	closed      bool
	shown       map[string]*Row // the one row of each session, whichever machine has it
	others      others          // empty unless the database is shared
	skew        time.Duration   // see SetSkew
}

// New returns a hub with the timeline and the unseen results that were stored.
// It starts without whatever cannot be read.
func New(ctx context.Context, o Options) *Hub {
	h := &Hub{
		Options: o, startedAt: session.Now(), ready: make(chan struct{}), unsaved: sys.NewSignal(), uncompared: sys.NewSignal(),
		entries: map[string]*entry{}, feeds: map[string]map[string]string{}, awaited: map[string]bool{},
		panes: map[observationKey]session.Observation{}, toSave: map[*entry]bool{}, subscribers: map[*Subscription]bool{},
		wanted: map[string]bool{}, queues: map[string]queueState{}, wanting: sys.NewSignal(),
		indexed: make(chan struct{}), watchChanged: sys.NewSignal(), dismissed: map[string]dismissal{}, snoozed: map[string]snooze{},
		version: session.Version{Generation: uuid.NewString()}, shown: map[string]*Row{},
		others: others{reports: map[string]*Report{}, late: map[string]int64{}, reported: make(chan struct{}), dismissed: map[string]session.Time{}},
	}
	h.lastEnd = h.startedAt
	for _, feed := range o.Feeds {
		h.awaited[feed] = true
	}
	if len(h.awaited) == 0 {
		close(h.ready)
	}
	h.loadRing(ctx)
	unseen, err := o.Store.Unseen(ctx, maxExited)
	if err != nil {
		slog.Warn("starting without the unseen results", "error", err)
	}
	h.mu.Lock() // against the summaries, which come in the background
	defer h.mu.Unlock()
	for _, record := range unseen {
		e := h.entryLocked(record.ID)
		e.record, e.hasRecord, e.Attention, e.endedAt = record, true, record.Attention, record.EndedAt
		e.saved, e.row = e.presence(), e.view(o.Machine)
		if e.row != nil {
			h.addLastTurnLocked(e, e.row)
		}
	}
	h.leftOpen = h.loadWatchFile()
	for _, row := range h.ownRowsLocked() {
		h.addSnoozeLocked(row)
		h.shown[row.ID] = row
	}
	h.wakeLocked()
	return h
}

// Ready is closed once every feed has reported.
func (h *Hub) Ready() <-chan struct{} { return h.ready }

func (h *Hub) entryLocked(id string) *entry {
	e := h.entries[id]
	if e == nil {
		e = &entry{id: id, observations: map[observationKey]session.Observation{}}
		h.entries[id] = e
	}
	return e
}

// Stored takes sessions as a commit left them. catalog says that the commit
// changed the catalog.
func (h *Hub) Stored(records []session.Record, catalog bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, record := range records {
		// A commit that was slow may bring less than has been glimpsed since.
		if e := h.entries[record.ID]; e != nil && e.glimpsed {
			e.glimpsed = record.FirstSeen != 0 && isBehind(&record.Turn, &e.record.Turn)
			if e.glimpsed {
				record.Turn = e.record.Turn
			}
		}
		h.takeLocked(&record)
	}
	if catalog {
		h.bumpLocked()
	}
	h.publishLocked()
}

func (h *Hub) takeLocked(record *session.Record) {
	if e := h.entries[record.ID]; e != nil {
		e.record, e.hasRecord = *record, true
		h.refreshLocked(e, caughtUp)
	}
	if parent := h.entries[record.ParentID]; parent != nil {
		parent.subagents.note(record)
		h.refreshLocked(parent, caughtUp)
	}
}

// Wanting yields when TakeWanted has something.
func (h *Hub) Wanting() <-chan struct{} { return h.wanting }

// TakeWanted returns the sessions that sources have spoken of since the last call, whose
// transcripts are wanted now.
func (h *Hub) TakeWanted() (ids map[string]bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.wanted) > 0 {
		ids, h.wanted = h.wanted, map[string]bool{}
	}
	return ids
}

// Indexing takes the progress of the index.
func (h *Hub) Indexing(progress session.Progress) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.progress, h.change.header = progress, true
	select {
	case <-h.indexed:
	default:
		if progress.Complete {
			close(h.indexed)
		}
	}
	h.publishLocked()
}

// Seen marks a session's result as looked at, and reports whether this machine holds the session.
func (h *Hub) Seen(id string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	e := h.entries[id]
	if e == nil {
		return false
	}
	if e.Unseen() {
		e.SeenAt = max(session.Now(), e.ResultAt)
		h.refreshLocked(e, looked)
		h.publishLocked()
	}
	return true
}

// Connected returns the ids of the connected top-level sessions, on every machine.
func (h *Hub) Connected() map[string]bool {
	ids, _ := h.Membership()
	return ids
}

// Membership returns the connected sessions, and a mark: those that end from now
// on get a later EndedAt, and those that have ended have none later.
func (h *Hub) Membership() (connected map[string]bool, mark session.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	connected = map[string]bool{}
	for id, row := range h.shown {
		if row.Connected {
			connected[id] = true
		}
	}
	return connected, h.lastEnd
}

// HeldIn returns the rows of the sessions in a folder that other processes on this machine hold.
func (h *Hub) HeldIn(directory string) (rows []*Row) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range h.entries {
		if dir, held := e.row.heldIn(); held && dir == directory {
			rows = append(rows, e.row)
		}
	}
	return rows
}

// HeldElsewhere reports whether a process that we do not host holds a session.
func (h *Hub) HeldElsewhere(id string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	e := h.entries[id]
	return e != nil && slices.ContainsFunc(e.evidence().observations, func(o session.Observation) bool { return o.Source != session.SourceHost })
}

// Stamp differs whenever a row of this machine has. It takes no lock.
func (h *Hub) Stamp() uint64 { return h.stamp.Load() }

func (h *Hub) bumpLocked() {
	h.version.Revision++
	h.change.header = true
}
