package session

import (
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Pair names one thing in an older and a newer copy of a sequence. An index is -1 where
// that copy lacks it.
type Pair struct{ Old, New int }

// Weave merges two copies of a sequence, and has each thing once. partners gives, for each
// of the older copy, its place in the newer or -1. What both have keeps the order of the
// older. Between those, the rest goes by its dates, and one with none follows its neighbour.
func Weave(partners []int, oldDates, newDates []Time) []Pair {
	oldDates, newDates = rising(oldDates, 0), rising(newDates, math.MaxInt64)
	shared, taken := make([]bool, len(newDates)), make([]bool, len(newDates))
	for _, j := range partners {
		if j >= 0 {
			shared[j] = true
		}
	}
	woven := make([]Pair, 0, max(len(partners), len(newDates)))
	for i, j := 0, 0; i < len(partners) || j < len(newDates); {
		switch {
		case j < len(newDates) && taken[j]:
			j++
		case i == len(partners) || j < len(newDates) && !shared[j] && (partners[i] >= 0 || newDates[j] < oldDates[i]):
			woven = append(woven, Pair{-1, j})
			j++
		default:
			if partners[i] >= 0 {
				taken[partners[i]] = true
			}
			woven = append(woven, Pair{i, partners[i]})
			i++
		}
	}
	return woven
}

// rising returns dates that never fall and are never missing. With none at all, each is otherwise.
func rising(dates []Time, otherwise Time) []Time {
	latest := otherwise
	if i := slices.IndexFunc(dates, func(at Time) bool { return at != 0 }); i >= 0 {
		latest = dates[i]
	}
	out := make([]Time, len(dates))
	for i, at := range dates {
		latest = max(latest, at)
		out[i] = latest
	}
	return out
}

// Partners gives each of old its place in newer, or -1. The traits are tried in turn, each
// on what the ones before have left. Those that share a trait pair off in order, and one
// for which it is not ok has none.
func Partners[T any, K comparable](old, newer []T, traits ...func(*T) (trait K, ok bool)) []int {
	partners, taken := slices.Repeat([]int{-1}, len(old)), make([]bool, len(newer))
	for _, traitOf := range traits {
		if !slices.Contains(partners, -1) {
			break
		}
		waiting := map[K][]int{}
		for j := range newer {
			if trait, ok := traitOf(&newer[j]); ok && !taken[j] {
				waiting[trait] = append(waiting[trait], j)
			}
		}
		for i := range old {
			if partners[i] >= 0 {
				continue
			}
			if trait, ok := traitOf(&old[i]); ok && len(waiting[trait]) > 0 {
				partners[i], waiting[trait] = waiting[trait][0], waiting[trait][1:]
				taken[partners[i]] = true
			}
		}
	}
	return partners
}

// trait is what two readings of one message may have in common.
type trait struct {
	kind   Kind
	callID string
	at     Time
	sum    uint64
}

// SameMessages gives each message of one reading of a conversation its place in another, or -1.
// A message is still the same if its text has changed, or its date, or what kind it is taken for.
func SameMessages(old, newer []Message) []int {
	return Partners(old, newer,
		func(m *Message) (trait, bool) { return trait{m.Kind, m.CallID, m.At, xxhash.Sum64String(m.Text)}, true },
		func(m *Message) (trait, bool) { return trait{kind: m.Kind, sum: m.Key}, m.Key != 0 },
		func(m *Message) (trait, bool) {
			return trait{kind: m.Kind, callID: m.CallID, at: m.At}, m.At != 0 && !IsHalt(*m)
		},
		func(m *Message) (trait, bool) {
			return trait{at: m.At, sum: xxhash.Sum64String(m.Text)}, m.At != 0 && m.Text != ""
		},
	)
}

// WeaveMessages merges two readings of a conversation. Of a message that both have, the newer
// counts. It also returns how many only the older has, of those that a reader sees.
func WeaveMessages(old, newer []Message) (woven []Message, oldOnly int) {
	if len(old) == 0 {
		return newer, 0
	}
	for _, pair := range Weave(SameMessages(old, newer), datesOf(old), datesOf(newer)) {
		if pair.New >= 0 {
			woven = append(woven, newer[pair.New])
			continue
		}
		woven = append(woven, old[pair.Old])
		if !old[pair.Old].Kind.Hidden() {
			oldOnly++
		}
	}
	return woven, oldOnly
}

func datesOf(messages []Message) []Time {
	dates := make([]Time, len(messages))
	for i := range messages {
		dates[i] = messages[i].At
	}
	return dates
}
