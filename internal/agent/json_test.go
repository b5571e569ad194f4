package agent

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

var objects = []string{
	` {"a" : "plain, and longer than a word", "b":{"a":[1,-0.5e+3,true,false,null,{},[ ]]},"c":2E7}` + "\r\n",
	`{"a":"é\n\"\\\/\b\f\r\t\u00e9\ud83d\ude00 \ud83d \ude00\ud83d\u0041","\u0062":null,"a":true,"":0}`,
	`{"b":[{"c":"}"}],"c":false,"a":"` + "\xff\x7f\xa2\xdc\x80 !#[]" + `"}`,
}

// agreesWithGJSON checks our own reading of text against the library's.
func agreesWithGJSON(t *testing.T, text string) {
	t.Helper()
	if want := HasPrefix(text, "{") && session.ValidJSON(text); ValidObject(text) != want {
		t.Fatalf("ValidObject(%q) is not %v", text, want)
	}
	var got, want [3]gjson.Result
	Pick(gjson.Parse(text), "a", &got[0], "b", &got[1], "c", &got[2])
	for key, value := range gjson.Parse(text).ForEach {
		if i := strings.Index("abc", key.Str); i >= 0 && len(key.Str) == 1 {
			want[i] = value
		}
	}
	for i := range got {
		got[i].Num, want[i].Num = zeroIfNaN(got[i].Num), zeroIfNaN(want[i].Num)
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("of %q, Pick gives\n%#v, want\n%#v", text, got, want)
	}
	list := gjson.Parse("[ " + text + ",[], 1," + text + "]")
	items := slices.Collect(Items(list))
	if ValidObject(text) && !slices.EqualFunc(items, list.Array(), func(a, b gjson.Result) bool { return a.Raw == b.Raw }) {
		t.Fatalf("of %q, Items gives %v", list.Raw, items)
	}
}

func zeroIfNaN(f float64) float64 {
	if math.IsNaN(f) {
		return 0
	}
	return f
}

func TestEveryTornOrCorruptObjectIsReadAsTheLibraryDoes(t *testing.T) {
	for _, text := range objects {
		if !ValidObject(text) {
			t.Errorf("%q is refused", text)
		}
		for i := range len(text) {
			agreesWithGJSON(t, text[:i])
			agreesWithGJSON(t, text[:i]+text[i+1:])
			agreesWithGJSON(t, text[:i]+text)
			for c := range 256 {
				agreesWithGJSON(t, text[:i]+string([]byte{byte(c)})+text[i+1:])
			}
		}
	}
	for depth := maxDepth - 2; depth <= maxDepth+1; depth++ {
		agreesWithGJSON(t, `{"a":`+strings.Repeat("[", depth)+strings.Repeat("]", depth)+"}")
	}
}

func FuzzObject(f *testing.F) {
	for _, text := range objects {
		f.Add(text)
	}
	f.Fuzz(agreesWithGJSON)
}
