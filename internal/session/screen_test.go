package session

import (
	"reflect"
	"testing"
)

func TestScreenKeepsStylesApart(t *testing.T) {
	got := ParseScreen("a\x1b[2mb\nc\x1b[22;38;5;2md\x1b[39;48;2;2;2;2me\x1b[38:5:2mf\x1b[m \x1b]8;;x\x1b\\g\a \r\n\n")
	want := Screen{Lines: []string{"ab", "cdef g"}, Solid: []string{"a", " def g"}, Uncoloured: []string{"ab", "c e  g"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
}
