package store

import (
	"sync"
	"time"

	"whowaits/internal/session"
)

// freshTexts holds the quoted texts that were just stored, until the word index takes
// them, which is thus spared reading them from their originals.
type freshTexts struct {
	mu     sync.Mutex
	texts  map[session.Quote]string // a quote's checksum tells sessions apart
	size   int
	forget *time.Timer
}

func (f *freshTexts) add(m *session.Message) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.size+len(m.Text) > 2*WordBatch || m.Text == "" {
		return
	}
	if f.texts == nil {
		f.texts, f.forget = map[session.Quote]string{}, time.AfterFunc(restAfter, f.clear)
	}
	f.size += len(m.Text) - len(f.texts[*m.Quote])
	f.texts[*m.Quote] = m.Text
	f.forget.Reset(restAfter)
}

// take gives m its text, if that is here.
func (f *freshTexts) take(m *session.Message) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	text, found := f.texts[*m.Quote]
	delete(f.texts, *m.Quote)
	m.Text, f.size = text, f.size-len(text)
	return found
}

func (f *freshTexts) clear() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.texts, f.size = nil, 0
}
