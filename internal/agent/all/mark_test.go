package all_test

import (
	"fmt"
	"math"
	"testing"

	"whowaits/internal/agent/all"
)

// luminance is that of WCAG, for a colour given as #rrggbb.
func luminance(t *testing.T, color string) float64 {
	t.Helper()
	var r, g, b uint8
	if _, err := fmt.Sscanf(color, "#%02x%02x%02x", &r, &g, &b); err != nil {
		t.Fatalf("colour %q: %v", color, err)
	}
	linear := func(v uint8) float64 { return math.Pow((float64(v)/255+0.055)/1.055, 2.4) }
	return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
}

func TestMarksDifferAndShowInBothThemes(t *testing.T) {
	light, dark := luminance(t, "#f2f2ef"), luminance(t, "#23262a") // the dashboard's dullest backgrounds
	taken := map[string]string{}
	for _, a := range all.Known() {
		if a.Mark.Path == "" {
			continue
		}
		own := luminance(t, a.Mark.Color)
		if contrast := min((light+0.05)/(own+0.05), (own+0.05)/(dark+0.05)); contrast < 3 {
			t.Errorf("%s: a contrast of %.1f, want 3", a.Name, contrast)
		}
		for _, part := range []string{a.Mark.Path, a.Mark.Color} {
			if other, found := taken[part]; found {
				t.Errorf("%s and %s share %q", a.Name, other, part)
			}
			taken[part] = a.Name
		}
	}
}
