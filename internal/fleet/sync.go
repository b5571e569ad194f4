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

	// boardTime bounds one write or read of the shared view, and syncRest is the pause after
	// each, in which a burst of changes becomes one.
	boardTime, syncRest = 5 * time.Second, 20 * time.Millisecond

	// databaseNow is the database's clock, as a session.Time.
	databaseNow = `(extract(epoch FROM clock_timestamp()) * 1000)::bigint`

	// A daemon reports every beatEvery. Silence makes it unreachable, and in the end takes it off the shared view.
	beatEvery, unreachableAfter, forgottenAfter = 2 * time.Second, 10 * time.Second, 24 * time.Hour
)

// Sync shows this machine's live rows to the others, and theirs in this machine's hub.
type Sync struct {
	link  *Link
	hub   *live.Hub
	store *store.Store
	learn func(store.News)
	run   string // tells this daemon from earlier ones, and from a copy, with the same machine id
	beat  time.Duration
	clock func() time.Time

	toWrite, toRead, toFollow, toStore, toHurry, hurried signal

	down              atomic.Pointer[error] // why the link is; nil while it is up
	rewrite, reread   atomic.Bool           // the next write, and the next read, must be whole
	skew              atomic.Int64          // see live.Hub.SetSkew
	measured          signal                // raised once the skew is known
	arrived           atomic.Bool           // we have replaced this machine's earlier runs
	shown, stored     atomic.Int64          // see live.Report
	lastEntry         atomic.Int64          // the timeline's highest id
	outbound, inbound mailbox
}

// NewSync returns a shared view that tells learn what the others have committed. Call it before link.Run.
func NewSync(link *Link, hub *live.Hub, history *store.Store, learn func(store.News)) *Sync {
	b := &Sync{
		link: link, hub: hub, store: history, learn: learn, run: uuid.NewString(), beat: beatEvery, clock: time.Now,
		toWrite: newSignal(), toRead: newSignal(), toFollow: newSignal(), toStore: newSignal(), toHurry: newSignal(), hurried: newSignal(),
		measured: newSignal(),
	}
	hub.Join(b.toHurry.raise)
	b.down.Store(&errConnecting)
	link.Watch(func(down error) {
		if down == nil {
			b.down.Store(nil)
		} else {
			b.down.Store(&down)
		}
		b.rewrite.Store(true)
		b.toWrite.raise()
		b.toRead.raise()
	})
	link.On(syncTopic, func(run string) {
		if run == "" {
			b.reread.Store(true)
		}
		if run != b.run {
			b.toRead.raise()
		}
	})
	link.On(hurryTopic, func(string) {
		if b.stored.Load() < b.shown.Load() {
			b.hurried.raise()
		}
	})
	return b
}

// Committed takes one of this machine's commits. It does not block.
func (b *Sync) Committed(commit store.Commit) {
	if news := commit.News(); !news.Empty() {
		b.outbound.put(news)
		b.toWrite.raise()
	}
}

// Run keeps the shared view until ctx ends. It then waits for the hub to stop, and tells the others.
func (b *Sync) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	tasks.Go(func() { b.publish(ctx) })
	tasks.Go(func() { b.follow(ctx) })
	tasks.Go(func() { b.keepStoring(ctx) })
	tasks.Go(func() {
		for b.toHurry.await(ctx, nil) {
			bounded, cancel := context.WithTimeout(ctx, boardTime)
			_ = b.link.Notify(bounded, hurryTopic, "") // without it they store a moment later
			cancel()
			sys.Sleep(ctx, syncRest)
		}
	})
	b.watch(ctx)
}

// keepStoring stores the statuses that we have published. It gives their details time to
// arrive, unless a history read is waiting.
func (b *Sync) keepStoring(ctx context.Context) {
	const detailTime = 300 * time.Millisecond
	for b.toStore.await(ctx, nil) && b.hurried.await(ctx, time.After(detailTime)) {
		shown := b.shown.Load()
		if b.hub.Flush(ctx) != nil { // the hub logs its failures
			sys.Sleep(ctx, b.beat)
			b.toStore.raise()
			continue
		}
		b.stored.Store(shown)
		b.toWrite.raise()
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
