package acp

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
)

func TestMessagesArriveInOrderPastALineThatIsTooLong(t *testing.T) {
	var got []string
	c := NewConn(func() { t.Error("the peer counts as lost") })
	c.Call("ask", nil, func(m Message) { got = append(got, string(m.Result)) })
	c.Serve(io.MultiReader(
		strings.NewReader(`{"method":"first"}`+"\r\n"+`{"method":"`), bytes.NewReader(bytes.Repeat([]byte("x"), maxLine)),
		strings.NewReader(`"}`+"\n"+`{"id":1,"result":null}`+"\n"+`{"id":1,"result":"again"}`+"\n"+`{"method":"unfinished line"}`),
	), io.Discard, func(m Message) { got = append(got, m.Method[:min(len(m.Method), 20)]) })
	if want := []string{"first", "null", "unfinished line"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPeerThatClosedItsInputIsLost(t *testing.T) {
	output, peerOutput := io.Pipe()
	peerInput, input := io.Pipe()
	_ = peerInput.Close()
	c := NewConn(func() { _ = peerOutput.CloseWithError(io.ErrClosedPipe) })
	c.Notify("hello", nil)
	c.Serve(output, input, func(m Message) { t.Errorf("got %+v", m) }) // which returns only if the loss is noticed
}
