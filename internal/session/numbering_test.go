package session

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// Through any readings that add, drop and change messages, ids rise, and each that was ever
// shown leads to its message for as long as that exists.
func TestIDsOutlastEveryRereading(t *testing.T) {
	for seed := range uint64(300) {
		random, made := rand.New(rand.NewPCG(seed, 1)), Time(0)
		fresh := func() Message {
			made++
			return Message{Kind: []Kind{Prompt, Reply, Usage}[random.IntN(3)], At: made, Text: fmt.Sprint(made)}
		}
		var messages []Message
		var numbering Numbering
		shown := map[int]Time{}
		for range 8 {
			for range random.IntN(4) { // it goes on, as a running session does
				messages = append(messages, fresh())
			}
			ids, last := numbering.IDs(), 0
			for i, m := range messages {
				if m.Kind.Hidden() {
					continue
				}
				id := ids.Of(i + 1)
				if was, taken := shown[id]; id <= last || taken && was != m.At {
					t.Fatalf("seed %d: message %d has the id %d, after %d, in %s", seed, m.At, id, last, numbering)
				}
				shown[id], last = m.At, id
			}
			for id, at := range shown {
				if i := slices.IndexFunc(messages, func(m Message) bool { return m.At == at }); i >= 0 && ids.Seq(id) != i+1 {
					t.Fatalf("seed %d: id %d leads to %d, want %d, in %s", seed, id, ids.Seq(id), i+1, numbering)
				}
			}
			next := reread(messages, random, fresh)
			numbering, messages = numbering.After(messages, next), next
		}
	}
}

func TestIDsStayAsLongAsNothingIsPutBetween(t *testing.T) {
	a, b, c, usage := Message{Kind: Prompt, At: 1}, Message{Kind: Reply, At: 2}, Message{Kind: Reply, At: 3}, Message{Kind: Usage, At: 2}
	for name, test := range map[string]struct {
		newer []Message
		want  []int
	}{
		"more at the end":   {[]Message{a, b, c, {Kind: Prompt, At: 4}}, []int{1, 2, 3, 4}},
		"one dropped":       {[]Message{a, c}, []int{1, 3}},
		"a hidden one more": {[]Message{a, b, usage, c}, []int{1, 2, 3}},
		"one put between":   {[]Message{a, b, {Kind: Notice, At: 2, Text: "new"}, c}, []int{1, 2, 4, 5}},
	} {
		var got []int
		ids := Numbering("").After([]Message{a, b, c}, test.newer).IDs()
		for i, m := range test.newer {
			if !m.Kind.Hidden() {
				got = append(got, ids.Of(i+1))
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: ids %v, want %v", name, got, test.want)
		}
	}
}

// reread drops, adds and changes some messages.
func reread(messages []Message, random *rand.Rand, fresh func() Message) (next []Message) {
	for _, m := range messages {
		switch random.IntN(12) {
		case 0:
			continue
		case 1:
			next = append(next, fresh())
		case 2:
			m.Text += " and more"
		}
		next = append(next, m)
	}
	return next
}
