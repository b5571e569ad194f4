package export

import "testing"

func TestTextStaysTextInACell(t *testing.T) {
	for text, want := range map[string]string{
		"": `""`, "fix a,b;=c": `"fix a,b;=c"`, `say "hi"`: `"say ""hi"""`, "two\r\nlines\x1b[2J": `"two lines"`, "2 fixes": `"2 fixes"`,
		"=1+1": `"'=1+1"`, "\t @SUM(A1)": `"'@SUM(A1)"`, "-2+3": `"'-2+3"`, "+x": `"'+x"`, "＝A1": `"'＝A1"`, "007": `"'007"`, "1/2": `"'1/2"`, "12e45": `"'12e45"`,
	} {
		if got := Cell(text); got != want {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}

func TestACostIsNeverRoundedToFree(t *testing.T) {
	for want, got := range map[string]string{
		"": CostWords(nil, 0), "1,200 unpriced tokens": CostWords(nil, 1200), "about $0.00 at API prices": CostWords(new(0.0), 0),
		"under $0.01 at API prices": CostWords(new(0.004), 0), "about $1,235.00 at API prices + 3 unpriced tokens": CostWords(new(1234.999), 3),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
