package session

import (
	"cmp"
	"slices"
)

// Relative is a session that shares history with others: a fork, its parent,
// or a copy made when a session went to the background.
type Relative struct {
	*Record
	// Outline holds all its messages. Only prompts need their text.
	Outline []Message
	// Unsettled is set by Settle when the last message is held elsewhere too,
	// so that the next one may be as well.
	Unsettled bool
	// Own is set by Settle, and says of each message whether it counts here.
	Own []bool
}

// Settle decides which member of a family owns each message, and recounts them
// all so that each message counts once. The result depends only on what the
// members hold, never on the order in which they were read.
func Settle(family []*Relative) {
	sortByDescent(family)
	owner := map[uint64]string{}
	copies := map[uint64]int{}
	for _, r := range family {
		r.findInheritance(owner)
		r.Tally, r.Own = Tally{}, make([]bool, len(r.Outline))
		for i := range r.Outline {
			m := &r.Outline[i]
			if m.Key != 0 {
				copies[m.Key]++
				if copies[m.Key] > 1 {
					continue
				}
				owner[m.Key] = cmp.Or(m.Origin, r.ID)
			}
			r.Own[i] = i >= r.Inherited
			if r.Own[i] {
				r.Count(m)
			}
		}
		r.describe()
	}
	for _, r := range family {
		r.Unsettled = r.Inherited == len(r.Outline)
		for _, m := range slices.Backward(r.Outline) {
			if m.Key != 0 {
				r.Unsettled = r.Unsettled || copies[m.Key] > 1
				break
			}
		}
	}
}

// findInheritance marks everything up to r's last copied message as inherited.
func (r *Relative) findInheritance(owner map[uint64]string) {
	r.Inherited, r.ForkedFrom = 0, r.DeclaredFork
	for i, m := range slices.Backward(r.Outline) {
		if from := cmp.Or(m.Origin, owner[m.Key]); from != "" && from != r.ID {
			r.Inherited, r.ForkedFrom = i+1, cmp.Or(r.DeclaredFork, from)
			return
		}
	}
}

// describe dates r by its own first message, and lends a fork that has no
// prompt of its own the one that it inherited.
func (r *Relative) describe() {
	if len(r.Outline) > 0 {
		r.StartedAt = r.Outline[min(r.Inherited, len(r.Outline)-1)].At
	}
	if r.FirstPrompt == "" {
		var inherited Tally
		for i := range r.Inherited {
			inherited.Count(&r.Outline[i])
		}
		r.FirstPrompt = inherited.FirstPrompt
	}
}

// sortByDescent puts ancestors before their descendants: by what the
// transcripts declare, and where they declare nothing, by what they hold.
func sortByDescent(family []*Relative) {
	elder := map[string]string{}
	for _, r := range family {
		from := cmp.Or(r.DeclaredFork, r.ParentID)
		for i := range r.Outline {
			from = cmp.Or(r.Outline[i].Origin, from)
		}
		elder[r.ID] = from
	}
	depth := map[string]int{}
	for _, r := range family {
		for id := elder[r.ID]; id != "" && depth[r.ID] < len(family); id = elder[id] {
			depth[r.ID]++
		}
	}
	slices.SortFunc(family, func(a, b *Relative) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortStableFunc(family, func(a, b *Relative) int {
		return cmp.Or(cmp.Compare(depth[a.ID], depth[b.ID]), compareOutlines(a.Outline, b.Outline))
	})
}

// compareOutlines is slices.CompareFunc, which would copy each message.
func compareOutlines(a, b []Message) int {
	for i := range min(len(a), len(b)) {
		if order := compareOrigin(&a[i], &b[i]); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

// compareOrigin orders two messages at the same place in two sessions. Of two
// copies, the one written firsthand leads. Where the sessions part, the one
// that stops, or else goes on first, is taken for the original.
func compareOrigin(a, b *Message) int {
	switch {
	case a.Key != b.Key:
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Key, b.Key))
	case a.Firsthand == b.Firsthand:
		return 0
	case a.Firsthand:
		return -1
	default:
		return 1
	}
}
