package store

import (
	"cmp"
	"runtime"
	"slices"
	"sync"

	"whowaits/internal/history/search"
	"whowaits/internal/session"
)

const (
	// screenAfter is how much text a search reads for each hit before it screens what lies ahead.
	screenAfter = 1 << 20
	// screenChunks is how many chunks are screened at once, by up to maxScreeners goroutines.
	screenChunks, maxScreeners = 128, 4
)

// screening is a chunk that may be ruled out.
type screening struct {
	of    *candidate
	chunk *candidateChunk
	first int
	data  []byte

	ruledOut bool
	read     int // bytes of text
}

// screenIfSlow takes from the first few of some candidates the chunks that surely have no match, on several
// cores. It decides no hit and reports no damage: whatever it leaves is read as usual.
func (sr *searchRun) screenIfSlow(upcoming []candidate) error {
	if upcoming[0].screened || sr.SessionID != "" || sr.read <= screenAfter*(1+len(sr.page.Hits)) {
		return nil
	}
	filter := sr.Query.Filter()
	if filter.Admits(lostQuote) { // any damaged original may then be a hit
		return nil
	}
	var all []screening
	for i := 0; i < len(upcoming) && (i == 0 || len(all)+len(upcoming[i].chunks) <= screenChunks); i++ {
		c := &upcoming[i]
		c.screened = true
		for j := range c.chunks {
			all = append(all, screening{of: c, chunk: &c.chunks[j]})
		}
	}
	for some := range slices.Chunk(all, screenChunks) {
		if err := sr.screen(filter, some); err != nil {
			return err
		}
	}
	for _, s := range all {
		if s.ruledOut {
			s.chunk.kinds = 0
			s.of.ruledOut += s.read
		}
	}
	for i := 0; i < len(upcoming) && upcoming[i].screened; i++ {
		upcoming[i].chunks = slices.DeleteFunc(upcoming[i].chunks, func(c candidateChunk) bool { return c.kinds == 0 })
	}
	return nil
}

func (sr *searchRun) screen(filter *search.Filter, some []screening) error {
	ids := make([]int64, len(some))
	for i := range some {
		ids[i] = some[i].chunk.text
	}
	fetched := make(chan *screening, len(some))
	var workers sync.WaitGroup
	for len(sr.screeners) < min(runtime.GOMAXPROCS(0), maxScreeners) {
		sr.screeners = append(sr.screeners, &screener{quotes: quotes{from: sr.t.quotes.from}})
	}
	for _, w := range sr.screeners {
		workers.Go(func() {
			defer w.quotes.close()
			defer w.codec.shrink()
			for s := range fetched {
				if sr.stopped() != nil {
					return
				}
				s.ruledOut = w.rulesOut(filter, s)
				s.data = nil
			}
		})
	}
	list, args := listOf(ids)
	var id int64
	var first int
	var data []byte
	err := sr.t.each(`SELECT x.id, c.first_seq, c.data FROM texts x CROSS JOIN chunks c
		WHERE x.id IN `+list+` AND c.session = x.session AND c.last_seq = x.last_seq`, args, []any{&id, &first, &data}, func() error {
		s := &some[slices.Index(ids, id)]
		s.first, s.data = first, data
		fetched <- s
		return nil
	})
	close(fetched)
	workers.Wait()
	return cmp.Or(err, sr.stopped())
}

// screener is the memory of one goroutine that screens.
type screener struct {
	codec  codec
	quotes quotes
}

// searched is the part of a session.Message that has its text.
type searched struct {
	Kind  session.Kind   `cbor:"1,keyasint"`
	Text  string         `cbor:"3,keyasint"`
	Input string         `cbor:"6,keyasint"`
	Quote *session.Quote `cbor:"18,keyasint"`
}

func (w *screener) rulesOut(filter *search.Filter, s *screening) bool {
	plain, err := w.codec.unpack(s.data)
	if err != nil || s.first < 1 || s.first > s.chunk.last {
		return false
	}
	s.read = len(plain)
	var m searched
	for r := (run{s.first, s.chunk.last, plain}); r.next <= r.last; {
		m = searched{}
		if r.decode(&m) != nil {
			return false
		}
		if !s.chunk.kinds.Has(search.KindOf(m.Kind)) {
			continue
		}
		if filter.Admits(search.TextOf(&session.Message{Kind: m.Kind, Text: m.Text, Input: m.Input})) {
			return false
		}
		if m.Quote != nil {
			raw, err := w.quotes.raw(s.of.ID, m.Quote)
			if err != nil || filter.AdmitsJSON(raw) {
				return false
			}
			s.read += len(raw)
		}
	}
	return true
}
