package store

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"whowaits/internal/history/search"
	"whowaits/internal/session"
)

// packedChunk is a chunk that was made outside the transaction which stores it.
type packedChunk struct {
	messages []session.Message
	size     int
	data     []byte
	words    *search.Documents // nil if they must be read from the stored chunk
	stored   chunkID           // zero until it is stored
}

// packer is the memory that packChunks uses again.
type packer struct {
	codec    codec
	gatherer search.Gatherer
}

// packChunks returns the chunks of messages, with their words, or nil to leave the work to the transaction.
func (s *Store) packChunks(messages []session.Message) (chunks []packedChunk) {
	now := session.Now()
	if len(messages) == 0 || slices.ContainsFunc(messages, func(m session.Message) bool { return m.At > now }) { // it will be dated anew
		return nil
	}
	p := s.freshWords.borrowPacker()
	defer s.freshWords.returnPacker(p)
	q := quotes{from: s.database.originals}
	for len(messages) > 0 {
		p.codec.open.empty()
		c, err := p.codec.fill(&q, messages)
		if err != nil {
			return nil
		}
		c.data = bytes.Clone(c.data)
		if !slices.ContainsFunc(c.messages, func(m session.Message) bool { return m.Quote != nil && m.Text == "" }) {
			c.words = new(p.gatherer.Messages(c.messages))
		}
		chunks, messages = append(chunks, c), messages[len(c.messages):]
	}
	return chunks
}

// holdExactly reports whether chunks were made of this very slice.
func holdExactly(chunks []packedChunk, messages []session.Message) bool {
	for _, c := range chunks {
		if len(c.messages) > len(messages) || &c.messages[0] != &messages[0] {
			return false
		}
		messages = messages[len(c.messages):]
	}
	return len(messages) == 0
}

// chunkID tells a stored chunk from any other that has been in its place.
type chunkID struct {
	key, last int64
	sum       string // the end of its data, which is a checksum of its messages
}

const sumLength = 4

// freshWords holds the words of the chunks that were just stored, until the word index
// takes them, which is thus spared reading them back. It may forget them at any time.
type freshWords struct {
	mu      sync.Mutex
	packers []*packer // the idle ones, which a sync.Pool would drop between two waves of a backlog
	words   map[chunkID]*search.Documents
	size    int
	forget  *time.Timer
}

func (f *freshWords) borrowPacker() *packer {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.packers) == 0 {
		return &packer{}
	}
	p := f.packers[0]
	f.packers = slices.Delete(f.packers, 0, 1)
	return p
}

func (f *freshWords) returnPacker(p *packer) {
	p.codec.shrink()
	p.gatherer.Shrink()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.packers = append(f.packers, p)
	f.forgetLaterLocked()
}

func (f *freshWords) forgetLaterLocked() {
	if f.forget == nil {
		f.forget = time.AfterFunc(restAfter, f.clear)
	}
	f.forget.Reset(restAfter)
}

func sizeOf(words *search.Documents) (size int) {
	if words == nil {
		return 0
	}
	for _, w := range words {
		size += 8*len(w) + 64
	}
	return size
}

// keep takes the words of those chunks that were stored.
func (f *freshWords) keep(chunks []packedChunk) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, c := range chunks {
		if c.words == nil || c.stored == (chunkID{}) {
			continue
		}
		if f.words == nil || f.size > 3*WordBatch { // nobody is taking them
			f.words, f.size = map[chunkID]*search.Documents{}, 0
		}
		f.size += sizeOf(c.words) - sizeOf(f.words[c.stored])
		f.words[c.stored] = c.words
		f.forgetLaterLocked()
	}
}

// take returns the words of a chunk, or nil.
func (f *freshWords) take(id chunkID) *search.Documents {
	f.mu.Lock()
	defer f.mu.Unlock()
	words := f.words[id]
	delete(f.words, id)
	f.size -= sizeOf(words)
	return words
}

func (f *freshWords) clear() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.packers, f.words, f.size = nil, nil, 0
}
