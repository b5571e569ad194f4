package fleet

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/sys"
)

const (
	// syncTopic has the run that wrote as its note. With none, all is read afresh.
	syncTopic = "board"
	// hurryTopic asks everyone to store what they have shown.
	hurryTopic = "hurry"

	// syncTime bounds one write or read of the shared view, and syncRest is the pause after
	// each, in which a burst of changes becomes one.
	syncTime, syncRest = 5 * time.Second, 20 * time.Millisecond

	// databaseNow is the database's clock, as a session.Time.
	databaseNow = `(extract(epoch FROM clock_timestamp()) * 1000)::bigint`

	// A daemon reports every heartbeatEvery. Silence makes it unreachable, and in the end takes it off the shared view.
	heartbeatEvery, unreachableAfter, forgottenAfter = 2 * time.Second, 10 * time.Second, 24 * time.Hour
)

// Sync shows this machine's live rows to the others, and theirs in this machine's hub.
type Sync struct {
	link      *Link
	hub       *live.Hub
	store     *store.Store
	learn     func(store.News)
	run       string // tells this daemon from earlier ones, and from a copy, with the same machine id
	heartbeat time.Duration
	clock     func() time.Time

	toWrite, toRead, toFollow, toStore, toHurry, hurried sys.Signal

	down              atomic.Pointer[error] // why the link is; nil while it is up
	rewrite, reread   atomic.Bool           // the next write, and the next read, must be whole
	skew              atomic.Int64          // see live.Hub.SetSkew
	measured          sys.Signal            // raised once the skew is known
	arrived           atomic.Bool           // we have replaced this machine's earlier runs
	shown, stored     atomic.Int64          // see live.Report
	lastEntry         atomic.Int64          // the timeline's highest id
	outbound, inbound mailbox
}

// NewSync returns a shared view that tells learn what the others have committed. Call it before link.Run.
func NewSync(link *Link, hub *live.Hub, history *store.Store, learn func(store.News)) *Sync {
	s := &Sync{
		link: link, hub: hub, store: history, learn: learn, run: uuid.NewString(), heartbeat: heartbeatEvery, clock: time.Now,
		toWrite: sys.NewSignal(), toRead: sys.NewSignal(), toFollow: sys.NewSignal(), toStore: sys.NewSignal(), toHurry: sys.NewSignal(), hurried: sys.NewSignal(),
		measured: sys.NewSignal(),
	}
	hub.Join(s.toHurry.Raise)
	s.down.Store(&errConnecting)
	link.Watch(func(down error) {
		if down == nil {
			s.down.Store(nil)
		} else {
			s.down.Store(&down)
		}
		s.rewrite.Store(true)
		s.toWrite.Raise()
		s.toRead.Raise()
	})
	link.On(syncTopic, func(run string) {
		if run == "" {
			s.reread.Store(true)
		}
		if run != s.run {
			s.toRead.Raise()
		}
	})
	link.On(hurryTopic, func(string) {
		if s.stored.Load() < s.shown.Load() {
			s.hurried.Raise()
		}
	})
	return s
}

// Committed takes one of this machine's commits. It does not block.
func (s *Sync) Committed(commit store.Commit) {
	if news := commit.News(); !news.Empty() {
		s.outbound.put(news)
		s.toWrite.Raise()
	}
}

// Run keeps the shared view until ctx ends. It then waits for the hub to stop, and tells the others.
func (s *Sync) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	tasks.Go(func() { s.publish(ctx) })
	tasks.Go(func() { s.follow(ctx) })
	tasks.Go(func() { s.keepStoring(ctx) })
	tasks.Go(func() {
		for s.toHurry.Await(ctx, nil) {
			bounded, cancel := context.WithTimeout(ctx, syncTime)
			_ = s.link.Notify(bounded, hurryTopic, "") // without it they store a moment later
			cancel()
			sys.Sleep(ctx, syncRest)
		}
	})
	s.watch(ctx)
}

// keepStoring stores the statuses that we have published. It gives their details time to
// arrive, unless a history read is waiting.
func (s *Sync) keepStoring(ctx context.Context) {
	const detailTime = 300 * time.Millisecond
	for s.toStore.Await(ctx, nil) && s.hurried.Await(ctx, time.After(detailTime)) {
		shown := s.shown.Load()
		if s.hub.Flush(ctx) != nil { // the hub logs its failures
			sys.Sleep(ctx, s.heartbeat)
			s.toStore.Raise()
			continue
		}
		s.stored.Store(shown)
		s.toWrite.Raise()
	}
}

// mailbox gathers news until it is taken.
type mailbox struct {
	mu   sync.Mutex
	news store.News
}

func (m *mailbox) put(news store.News) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.news.Add(news)
}

func (m *mailbox) take() (news store.News) {
	m.mu.Lock()
	defer m.mu.Unlock()
	news, m.news = m.news, news
	return news
}
