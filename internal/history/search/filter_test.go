package search

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// checkFilter holds the promise of a Filter for a JSON string, and reports whether the query matches.
func checkFilter(t *testing.T, query, raw string) bool {
	t.Helper()
	q, text := Parse(query), session.Uncoloured(gjson.Parse(raw).Str)
	f := q.Filter()
	admitted, admittedRaw := f.Admits(text), f.AdmitsJSON([]byte(raw))
	_, found := q.Find(text)
	if found && (!admitted || !admittedRaw) {
		t.Fatalf("%q matches %s, which is admitted as text: %v; as JSON: %v", query, raw, admitted, admittedRaw)
	}
	return found
}

// spellings returns text as a JSON string with few escapes, and with nothing else.
func spellings(text string) []string {
	usual, _ := json.Marshal(text)
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		fmt.Fprintf(&escaped, `\u%04X`, unit)
	}
	return []string{string(usual), `"` + escaped.String() + `"`}
}

func TestFilterAdmitsEveryMatch(t *testing.T) {
	random, matches := rand.New(rand.NewPCG(3, 4)), 0
	for range 5000 {
		part := awkwardText(random, 1+random.IntN(12))
		query := session.Uncoloured(part)
		switch random.IntN(3) {
		case 0:
			query = `"` + query
		case 1:
			query = `"` + strings.ReplaceAll(query, "ed", "e*")
		}
		for _, raw := range spellings(awkwardText(random, 3) + " " + part + " " + awkwardText(random, 3)) {
			if checkFilter(t, query, raw) {
				matches++
			}
		}
	}
	if matches < 5000 {
		t.Errorf("only %d texts matched", matches)
	}
}

func TestFilterRulesOut(t *testing.T) {
	for query, text := range map[string]string{
		`"of of of"`: "of the \x1b[1mof\x1b[0m\nof é of 🚀 of of",
		"red fox":    "a red hen",
		`"fo* ran"`:  "a fox runs",
		"麒麟":         "麟麒",
	} {
		q := Parse(query)
		if q.Filter().Admits(session.Uncoloured(text)) {
			t.Errorf("%q admits %q", query, text)
		}
		if raw := spellings(text)[0]; q.Filter().AdmitsJSON([]byte(raw)) {
			t.Errorf("%q admits %s", query, raw)
		}
	}
}

func FuzzFilter(f *testing.F) {
	for _, e := range examples {
		for _, raw := range spellings(e.text) {
			f.Add(e.query, raw[1:len(raw)-1])
		}
	}
	f.Add(`"a b"`, "a \u093fb")
	f.Add("ab", "a\x1b[1mb\\u00\\ud83d\\")
	f.Fuzz(func(t *testing.T, query, raw string) { checkFilter(t, query, `"`+raw+`"`) })
}
