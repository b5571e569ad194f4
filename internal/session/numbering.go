package session

import (
	"cmp"
	"encoding/json"
	"slices"
	"sort"
)

// Numbering relates a session's message ids, which users see and link to, to the messages'
// places. It is empty while the two are the same, as they are until a session is read again
// and comes out with other messages.
//
// Ids rise through a session, and none is ever given to another message. So from the first
// message that is put between two others, all get new ids, and their former ones still lead
// to them. The text is a stored format: a JSON list of [id, place, length, 1 if former].
type Numbering string

// idRun says that some ids in a row lead to as many places in a row. The last goes on for ever.
type idRun [4]int

func (r idRun) id() int      { return r[0] }
func (r idRun) seq() int     { return r[1] }
func (r idRun) length() int  { return r[2] }
func (r idRun) former() bool { return r[3] != 0 }

// IDs is a Numbering that is ready for use.
type IDs struct {
	all, present []idRun // by id
}

// IDs reads n. One that is damaged counts as empty.
func (n Numbering) IDs() (ids IDs) {
	if n == "" || json.Unmarshal([]byte(n), &ids.all) != nil {
		return IDs{}
	}
	ids.present = slices.DeleteFunc(slices.Clone(ids.all), idRun.former)
	return ids
}

// Of returns the id of the message in a place, which must not be a hidden one.
func (ids IDs) Of(seq int) int {
	i := sort.Search(len(ids.present), func(i int) bool { return ids.present[i].seq() > seq })
	if i == 0 {
		return seq
	}
	return ids.present[i-1].id() + seq - ids.present[i-1].seq()
}

// Seq returns the place of the message that has or had an id. For an id that no message
// has, it is that of the message before, or zero.
func (ids IDs) Seq(id int) int {
	if len(ids.all) == 0 {
		return id
	}
	i := sort.Search(len(ids.all), func(i int) bool { return ids.all[i].id() > id })
	if i == 0 {
		return 0
	}
	run := ids.all[i-1]
	if i == len(ids.all) {
		return run.seq() + min(id-run.id(), 1<<30)
	}
	return run.seq() + min(id-run.id(), run.length()-1)
}

// Has reports whether Seq gives the very message that has or had an id, and not the one before.
func (ids IDs) Has(id int) bool {
	i := sort.Search(len(ids.all), func(i int) bool { return ids.all[i].id() > id })
	return i == len(ids.all) || i > 0 && id < ids.all[i-1].id()+ids.all[i-1].length()
}

// After returns the numbering for newer, which takes the place of old.
func (n Numbering) After(old, newer []Message) Numbering {
	was, partners := n.IDs(), SameMessages(old, newer)
	// Each of old leads to its partner, or else to where the one before it does.
	leads, idOf := make([]int, len(old)+1), make([]int, len(newer))
	for i, j := range partners {
		leads[i+1] = leads[i]
		if j >= 0 && !old[i].Kind.Hidden() {
			leads[i+1], idOf[j] = j+1, was.Of(i+1)
		}
	}
	var runs []idRun
	for _, run := range was.all {
		for k := 0; run.former() && k < run.length() && run.seq()+k <= len(old); k++ {
			runs = append(runs, idRun{run.id() + k, leads[run.seq()+k], 1, 1})
		}
	}
	// The next message would have got the id unused, and every later one is free too.
	unused, last := was.Of(len(old)+1), 0
	offset := 0 // of the ids that are new, from their places
	for j := range newer {
		id := idOf[j]
		if newer[j].Kind.Hidden() {
			continue
		}
		if id <= last {
			if id != 0 {
				runs = append(runs, idRun{id, j + 1, 1, 1})
			}
			if last < unused {
				offset = max(offset, unused-(j+1))
			}
			id = j + 1 + offset
		}
		runs, last = append(runs, idRun{id, j + 1, 1, 0}), id
	}
	next := len(newer) + 1
	return numberingOf(append(runs, idRun{max(next+offset, unused, last+1), next, 1, 0}))
}

func numberingOf(ids []idRun) Numbering {
	slices.SortFunc(ids, func(a, b idRun) int { return cmp.Compare(a.id(), b.id()) })
	runs := ids[:1]
	for _, one := range ids[1:] {
		if last := &runs[len(runs)-1]; last.former() == one.former() && last.id()-last.seq() == one.id()-one.seq() {
			last[2] = one.id() - last.id() + 1
		} else {
			runs = append(runs, one)
		}
	}
	if len(runs) == 1 && runs[0].id() == runs[0].seq() {
		return ""
	}
	text, _ := json.Marshal(runs) // numbers cannot fail
	return Numbering(text)
}
