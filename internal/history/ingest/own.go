package ingest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"whowaits/internal/agent"
	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// The names of the originals that hold hosted turns: from the session's start, or from when its
// transcript was gone. Any other of our own holds what was read from a transcript that has no original.
const (
	hostedFirst = "hosted"
	hostedLater = "hosted later"
)

func isHosted(o *originals.Original) bool { return o.Kind == originals.Messages && o.Name != "" }

func numbered(stored *store.Whole, i int) session.Numbered {
	m := session.Numbered{Seq: stored.Messages - len(stored.Said) + i + 1, Message: stored.Said[i]}
	if m.Seq <= stored.Inherited && stored.Provisional { // only its row says that a branch has copied these
		m.Origin = cmp.Or(m.Origin, stored.ForkedFrom)
	}
	return m
}

func allOf(stored *store.Whole) []session.Numbered {
	all := make([]session.Numbered, len(stored.Said))
	for i := range all {
		all[i] = numbered(stored, i)
	}
	return all
}

// writeOwn keeps stored messages in our own lines. from is nil unless format 1 read them all.
func writeOwn(kept *originals.Session, of *store.Whole, messages []session.Numbered, hosted bool, from *readFrom) (*originals.Original, error) {
	var name string
	if hosted && of.Provisional {
		name = hostedFirst
	} else if hosted {
		name = hostedLater
	}
	var o *originals.Original
	for _, other := range kept.Originals {
		if isHosted(other) && other.Name == name && !other.Damaged {
			o = other
		}
	}
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	if o == nil || slices.ContainsFunc(messages, func(m session.Numbered) bool { return m.Kind == session.TurnEnd }) {
		if err := encoder.Encode(sessionLineOf(of, from)); err != nil {
			return nil, err
		}
	}
	if o == nil {
		o = kept.Begin(originals.Header{Kind: originals.Messages, Name: name, Directory: of.Directory, Begun: session.Now(), Modified: session.Now()})
	}
	ids := of.Numbering.IDs()
	for i := range messages {
		if err := encoder.Encode(messageLineOf(&messages[i], ids)); err != nil {
			return nil, err
		}
	}
	return o, o.AppendLines(lines.Bytes())
}

// combined is a session as all its originals give it.
type combined struct {
	batch session.Batch
	// everything has its messages, and also the hosted ones that a transcript has taken the place of.
	everything []session.Message
	// hosted says that some of its messages are hosted ones, and provisional that all are.
	hosted, provisional bool
	floor               session.Time
	// reread says that a transcript has been read in place of what format 1 made of it.
	reread           bool
	superseded, lost []*originals.Original
}

// withOwn weaves a session's originals in our own lines into what its transcripts gave.
func (ix *Index) withOwn(kept *originals.Session, parsed *session.Batch) (combined, error) {
	c := combined{batch: *parsed}
	var replaced []session.Message
	// Hosted turns come last, since they count only where nothing else has them.
	for _, hosted := range []bool{false, true} {
		c.provisional = hosted && len(c.batch.Messages) == 0
		for _, o := range slices.Backward(kept.Originals) {
			if o.Kind != originals.Messages || isHosted(o) != hosted {
				continue
			}
			own, lost, err := readOwn(o)
			if err != nil {
				return c, err
			}
			stored := len(own.Messages)
			own.Messages, err = own.from.without(own.Messages, kept)
			if err != nil {
				return c, err
			}
			c.reread = c.reread || len(own.Messages) < stored
			ix.addActions(&own.Batch)
			if !hosted {
				addRequestSizes(own.Messages)
			}
			if lost {
				c.lost = append(c.lost, o)
			}
			if hosted {
				var covered []session.Message
				own.Messages, covered = uncoveredTurns(own.Messages, c.batch.Messages, o.Name == hostedFirst)
				replaced = append(replaced, covered...)
			}
			added := c.weave(&own.Batch, hosted)
			if !added {
				c.superseded = append(c.superseded, o)
			}
		}
	}
	c.provisional, c.everything = c.provisional && c.hosted, slices.Concat(c.batch.Messages, replaced)
	c.batch.Messages = session.WithoutBlame(c.batch.Messages)
	return c, nil
}

// addActions gives its Action to each call that was written down without one.
func (ix *Index) addActions(own *session.Batch) {
	call := agent.Tools{}.Call
	if c := ix.tree.client(own.Details.Client); c != nil && c.Call != nil {
		call = c.Call
	}
	for i, m := range own.Messages {
		if m.Kind == session.Call && m.Action == nil {
			own.Messages[i].Action = call("", m.Tool, m.Input).Action
			own.Messages[i].Action.Clean()
		}
	}
}

// addRequestSizes gives a Usage that format 1 read the size that a parser now would, since its price may depend on that.
func addRequestSizes(messages []session.Message) {
	for i := range messages {
		if m := &messages[i]; m.Tokens != nil && m.RequestSize == 0 {
			m.RequestSize = m.Tokens.Sent()
		}
	}
}

// weave adds what only own has, and reports whether that is anything.
func (c *combined) weave(own *session.Batch, hosted bool) bool {
	b := &c.batch
	woven, added := session.WeaveMessages(own.Messages, b.Messages)
	if added == 0 && (len(b.Messages) > 0 || len(own.Messages) == 0) {
		return false
	}
	last := own.Messages[len(own.Messages)-1].At
	c.hosted, c.floor = c.hosted || hosted, max(c.floor, last, 1)
	if hosted && !slices.ContainsFunc(b.Messages, func(m session.Message) bool { return !m.Kind.Hidden() && m.At > last }) {
		c.floor = noFloor // the transcript may yet bring that turn
	}
	own.Details.Merge(b.Details)
	b.Details, b.Messages, b.Anchors, b.PID = own.Details, woven, slices.Concat(own.Anchors, b.Anchors), cmp.Or(b.PID, own.PID)
	b.First, b.Last = min(cmp.Or(b.First, own.First), cmp.Or(own.First, b.First)), max(b.Last, own.Last)
	return true
}

// uncoveredTurns parts hosted turns into those that a transcript lacks, and those during which it has a
// message. If they are the session's first, it also has them for as long as its prompts are the same.
func uncoveredTurns(hosted, transcript []session.Message, first bool) (uncovered, covered []session.Message) {
	var dates []session.Time
	var prompts []string
	for i := range transcript {
		if !transcript[i].Kind.Hidden() {
			dates = append(dates, transcript[i].At)
		}
		if first && transcript[i].Kind == session.Prompt {
			prompts = append(prompts, transcript[i].Text)
		}
	}
	slices.Sort(dates)
	for len(hosted) > 0 {
		n := 1 + slices.IndexFunc(hosted[1:], func(m session.Message) bool { return m.Kind == session.TurnStart })
		end := noFloor
		if n == 0 {
			n = len(hosted)
		} else {
			end = hosted[n].At
		}
		turn := hosted[:n]
		if last := turn[n-1]; last.Kind == session.TurnEnd {
			end = last.At
		}
		first = first && len(prompts) > 0 && slices.ContainsFunc(turn, func(m session.Message) bool { return m.Kind == session.Prompt && m.Text == prompts[0] })
		if first {
			prompts = prompts[1:]
		}
		if i, _ := slices.BinarySearch(dates, turn[0].At); first || i < len(dates) && dates[i] <= end {
			for _, m := range turn {
				if m.OnlyOurs() {
					uncovered = append(uncovered, m)
				} else {
					covered = append(covered, m)
				}
			}
		} else {
			uncovered = append(uncovered, turn...)
		}
		hosted = hosted[n:]
	}
	return uncovered, covered
}
