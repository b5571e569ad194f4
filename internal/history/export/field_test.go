package export

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"
)

func TestTextStaysTextInACell(t *testing.T) {
	for text, want := range map[string]string{
		"": `""`, "fix a,b;=c": `"fix a,b;=c"`, `say "hi"`: `"say ""hi"""`, "two\nlines\x1b[2J": `"two lines [2J"`, "2 fixes": `"2 fixes"`,
		"=1+1": `"'=1+1"`, "\t @SUM(A1)": `"'@SUM(A1)"`, "-2+3": `"'-2+3"`, "+x": `"'+x"`, "＝A1": `"'＝A1"`, "007": `"'007"`, "1/2": `"'1/2"`, "12e45": `"'12e45"`,
	} {
		if got := string(AppendCell(nil, text)); got != want {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}

func FuzzAFieldIsReadBack(f *testing.F) {
	f.Add("a \"b\" \\ é…\n\x7f\u009b\u202e\xff")
	f.Fuzz(func(t *testing.T, text string) {
		asJSON, cell := string(AppendJSON(nil, text)), string(AppendCell(nil, text))
		var back string
		if err := json.Unmarshal([]byte(asJSON), &back); err != nil || back != string([]rune(text)) {
			t.Errorf("%q came back from %s as %q: %v", text, asJSON, back, err)
		}
		if fields, err := csv.NewReader(strings.NewReader(cell)).Read(); err != nil || len(fields) != 1 {
			t.Errorf("%q came back from %s as %q: %v", text, cell, fields, err)
		}
		if strings.ContainsFunc(asJSON+cell, isControl) {
			t.Errorf("%q keeps a control character", text)
		}
	})
}
