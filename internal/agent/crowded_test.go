package agent

import (
	"strings"
	"testing"
)

func TestCrowdedCountsOnlyTheItemsOfArrays(t *testing.T) {
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	for name, c := range map[string]struct {
		value string
		want  bool
	}{
		"at the limit":       {list(`{"a":1,"b":"\\"}`, MaxItems), false},
		"over it":            {list(`"\\"`, MaxItems+1), true},
		"in several arrays":  {list(list("1", MaxItems/2), 2), true},
		"spelt in a string":  {`"\"` + list("1", 2*MaxItems) + `"`, false},
		"members of objects": {"{" + strings.Repeat(`"a":1,`, 2*MaxItems) + `"b":2}`, false},
	} {
		if got := Crowded(`{"v":` + c.value + "}"); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
