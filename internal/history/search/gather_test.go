package search

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// plainKeys returns the keys of a text as the stored format defines them, each with its bucket.
func plainKeys(text string) map[string]int {
	keys := map[string]int{}
	var s scanner
	var before uint64
	for s.reset(text); s.next(); before = hash(0, keyOf(s.word)) {
		keys[string(keyOf(s.word))] = bucketOf(s.word)
		if s.glue != 0 {
			pair := appendPair(nil, pairOf(before, s.glue, s.word))
			keys[string(pair)] = bucketOf(pair)
		}
	}
	return keys
}

func checkKeys(t *testing.T, g *Gatherer, text string) {
	t.Helper()
	var batch Batch
	batch.Add(1, g.Text(text))
	got := map[string]int{}
	for bucket, postings := range batch.Take() {
		if err := postings.each(func(key, _ []byte) error { got[string(key)] = bucket; return nil }); err != nil {
			t.Fatal(err)
		}
	}
	if want := plainKeys(text); !maps.Equal(got, want) {
		t.Fatalf("%q has the keys %v, want %v", text, got, want)
	}
}

// awkwardText joins n pieces that meet the edges of the fast paths.
func awkwardText(random *rand.Rand, n int) string {
	pieces := []string{
		"a", "of", "Red", "fox9", "Zebra07", "abcdefgh", strings.Repeat("long", 6), " ", " ", "\n", "_", "-", ".", "/", `\`, `"`,
		"é", "\u0301", "\u093f", "\u00ad", "ß", "ｏｆ", "麒", "🚀", "—", "\xff", "\x1b[1;31m", "\x1b]0;x\x07", "\x1b",
	}
	var text strings.Builder
	for range n {
		if random.IntN(8) == 0 {
			text.WriteByte(byte(random.IntN(128)))
		} else {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
	}
	return text.String()
}

func TestGathererGivesTheStoredKeys(t *testing.T) {
	random, g := rand.New(rand.NewPCG(1, 2)), &Gatherer{}
	for range 1000 {
		checkKeys(t, g, awkwardText(random, random.IntN(80)))
	}
	checkKeys(t, g, awkwardText(random, 100_000))
}

func FuzzGatherer(f *testing.F) {
	for _, e := range examples {
		f.Add(e.text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkKeys(t, &Gatherer{}, text) })
}

func TestManyKeysInOneBucket(t *testing.T) {
	var batch Batch
	var g Gatherer
	var want []int64
	for document := range int64(3000) {
		word := "abc" + strings.Repeat("x", int(document%20)) + string([]byte{'a' + byte(document/20%26), 'a' + byte(document/520)})
		batch.Add(document, g.Text(word))
		want = append(want, document)
	}
	key := Key{[]byte("abc"), true}
	postings := batch.Take()[key.Bucket()]
	merged, err := new(Merger).Merge([]Postings{postings, postings}, func(int64) bool { return true })
	if err != nil || !slices.Equal(merged, postings) || !slices.Equal(documents(t, merged, key), want) {
		t.Errorf("the bucket has changed, or lost documents: %v", err)
	}
}

func TestMergeOrdersDocuments(t *testing.T) {
	parts := []Postings{[]byte("\x03abc\x02\x05\x04"), []byte("\x03abc\x03\x02\x03\x02\x04abcd\x01\x03")}
	merged, err := new(Merger).Merge(parts, func(document int64) bool { return document != 3 })
	if want := "\x03abc\x04\x02\x03\x02\x02"; err != nil || string(merged) != want {
		t.Errorf("got %q, %v, want %q", merged, err, want)
	}
}
