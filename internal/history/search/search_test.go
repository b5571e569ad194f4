package search

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"whowaits/internal/session"
)

// marked returns the snippet that query finds in text, with its matches in brackets.
func marked(query, text string) string {
	q := Parse(query)
	snippet, _ := q.Find(text)
	var out strings.Builder
	for _, part := range snippet {
		if part.Match {
			part.Text = "[" + part.Text + "]"
		}
		out.WriteString(part.Text)
	}
	return out.String()
}

var examples = []struct{ query, text, want string }{
	{"cart", "Fix the Cart.", "Fix the [Cart]."},
	{"total cart", "cart and\n\ttotal", "[cart] and [total]"},
	{"total cart", "only the cart", ""},
	{"cart", "a carton", "a [carton]"},
	{"cart ", "a carton", ""},
	{`"cart"`, "a carton", ""},
	{"ca", "a carton", ""},
	{"ca* a", "a carton", "[a] [carton]"},
	{"art", "a carton", ""},
	{`"red fox"`, "a red\nfox", "a [red fox]"},
	{`“red fox”`, "a fox, red", ""},
	{`"red fo*" ran`, "red red foxes ran", "red [red foxes] [ran]"},
	{`"red fox`, "the red foxes", "the [red foxes]"},
	{`"a a b"`, "a a a b", "a [a a b]"},
	{`"parse config"`, "parse_config()", "[parse_config]()"},
	{"parse_config", "def parse_config(x)", "def [parse_config](x)"},
	{"parse_config", "parse config, parse-config", ""},
	{"parse_conf", "PARSE_CONFIG", "[PARSE_CONFIG]"},
	{"config", "parse_config", "parse_[config]"},
	{"src/cart.ts", "/app/src/cart.ts:12", "/app/[src/cart.ts]:12"},
	{"src/cart.ts", `C:\src\cart.ts`, `C:\[src\cart.ts]`},
	{"src/cart.ts", "src/cart.tsx src/a/cart.ts", ""},
	{"--no-open", "serve --no-open", "serve --[no-open]"},
	{"std::vector", "std::vector<int>", "[std::vector]<int>"},
	{"cafe", "CAFÉ", "[CAFÉ]"},
	{"café", "cafe\u0301 noir", "[cafe\u0301] noir"},
	{"smorrebrod GRÖSSE", "Smørrebrød größe", "[Smørrebrød] [größe]"},
	{"ОШИБОК οδος", "ошибок ΟΔΌΣ", "[ошибок] [ΟΔΌΣ]"},
	{"istanbul api", "İSTANBUL ＡＰＩ", "[İSTANBUL] [ＡＰＩ]"},
	{"麒麟", "请检查麒麟模块", "请检查[麒麟]模块"},
	{"麒麟", "麟麒，麒。麟", ""},
	{"麟", "麒麟", "麒[麟]"},
	{"redis", "重启redis服务", "重启[redis]服务"},
	{"データ", "ﾃﾞｰﾀベース", "[ﾃﾞｰﾀ]ベース"},
	{"パス", "バス", ""},
	{"파일", "설정 파일을", "설정 [파일]을"},
	{"파일", "\u1111\u1161\u110b\u1175\u11af", "[\u1111\u1161\u110b\u1175\u11af]"},
	{"ไฟล์", "เปิดไฟล์นี้", "เปิด[ไฟล์]นี้"},
	{"🚀", "done🚀", "done[🚀]"},
	{"a OR b", "a", ""},
	{`NEAR(a b) col:x ^`, "near a b col x", "[near a] [b] [col x]"},
	{`" * ( -`, "anything", ""},
	{"x", "a\u202e\x07 x", "a [x]"},
	{strings.Repeat("long", 20) + " ", strings.Repeat("long", 21), ""},
}

func TestFind(t *testing.T) {
	for _, e := range examples {
		if got := marked(e.query, e.text); got != e.want {
			t.Errorf("%q in %q gives %q, want %q", e.query, e.text, got, e.want)
		}
	}
}

func TestSnippetOfALongText(t *testing.T) {
	filler := strings.Repeat("lorem ipsum ", 500)
	got := marked("early late", "early "+filler+"early and late "+filler)
	want := "…" + strings.Repeat("lorem ipsum ", 4) + "[early] and [late] " + strings.Repeat("lorem ipsum ", 12) + "lorem…"
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestWordsPastTheLimitAreIgnored(t *testing.T) {
	text := strings.Repeat("a ", MaxWords)
	if marked(`"`+text+`b"`, text) == "" || marked(`"`+text+`"`, text[2:]) != "" {
		t.Errorf("a phrase does not count up to exactly %d words", MaxWords)
	}
}

func TestTextOf(t *testing.T) {
	for want, m := range map[string]session.Message{
		"one\ntwo 麒\n42\n": {Kind: session.Call, Text: "short", Input: `{"command" : "one\ntwo \u9e92", "key1": [{"n": 42}], "ok": true}`},
		"*** Begin Patch":  {Kind: session.Call, Input: "*** Begin Patch"},
		"parse link\nnext": {Kind: session.Result, Text: "par\x1b[1;31mse\x1b[0m \x1b]8;;http://x\x07link\x1b]0;cut off\nnext\x1b"},
	} {
		if got := TextOf(&m); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// FuzzFind holds the promise that a search relies on: a text that matches has every key.
func FuzzFind(f *testing.F) {
	for _, e := range examples {
		f.Add(e.query, e.text)
	}
	f.Fuzz(func(t *testing.T, query, input string) {
		text := TextOf(&session.Message{Kind: session.Call, Input: session.Clean(input)})
		var batch Batch
		var g Gatherer
		batch.Add(7, g.Text(text))
		batch.Add(9, g.Text(text))
		index := batch.Take()
		for _, query := range []string{query, text[len(text)/3:]} {
			q := Parse(query)
			snippet, found := q.Find(text)
			if !found {
				continue
			}
			if !utf8.ValidString(snippet.String()) || !slices.ContainsFunc(snippet, func(p Part) bool { return p.Match }) {
				t.Errorf("%q in %q gives the snippet %v", query, text, snippet)
			}
			for _, key := range q.Keys() {
				if got := documents(t, index[key.Bucket()], key); !slices.Equal(got, []int64{7, 9}) {
					t.Errorf("%q matches %q, but its key %q leads to %v", query, text, key.text, got)
				}
			}
		}
	})
}

func documents(t *testing.T, p Postings, key Key) (all []int64) {
	t.Helper()
	if err := p.Documents(key, func(document int64) { all = append(all, document) }); err != nil {
		t.Fatal(err)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// FuzzMerge also feeds damaged postings to the reader.
func FuzzMerge(f *testing.F) {
	f.Add([]byte("\x03abc\x02\x01\x01\x04abcd\x01\x04"), []byte("\x03abc\x02\x02\x04"))
	f.Add([]byte("\x03abc\x03\x01\x81\x01"), []byte("\x03abc\x03\x90\x03\x04"))
	f.Add([]byte("\x03abc\x01\x80"), []byte("\x09"))
	f.Fuzz(func(t *testing.T, a, b []byte) {
		even := func(document int64) bool { return document%2 == 0 }
		for _, keep := range []func(int64) bool{even, nil} {
			merged, err := new(Merger).Merge([]Postings{a, b}, keep)
			if err != nil {
				return
			}
			key := Key{[]byte("abc"), true}
			want := slices.DeleteFunc(documents(t, slices.Concat(a, b), key), func(document int64) bool { return keep != nil && !keep(document) })
			if got := documents(t, merged, key); !slices.Equal(got, want) {
				t.Errorf("merged postings lead to %v, want %v", got, want)
			}
		}
	})
}
