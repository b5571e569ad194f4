package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
)

var readTool = tool{
	"read_session", "Read a session",
	"Read one page of a session's conversation: prompts, replies, tool calls and their output, each with its message number. " +
		"It starts at the beginning, unless you give one of: around (the context of a search hit), from, before, " +
		"last (how the session ended), or message (one message in full, since a page shortens long ones and tool output).",
}

type readInput struct {
	SessionID string `json:"session_id" jsonschema:"The id from another tool's answer, or any part of it that no other id has"`
	Around    int    `json:"around,omitempty" jsonschema:"Show this message with those before and after it"`
	From      int    `json:"from,omitempty" jsonschema:"Start at this message"`
	Before    int    `json:"before,omitempty" jsonschema:"End just before this message"`
	Last      bool   `json:"last,omitempty" jsonschema:"Show the end of the session"`
	Message   int    `json:"message,omitempty" jsonschema:"Show only this message, at length"`
	Offset    int    `json:"offset,omitempty" jsonschema:"With message: the character to start at"`
}

// What a page shows of one message, in bytes, and how many messages it asks for.
const (
	speechBytes = 2000
	asideBytes  = 300
	pageLength  = 100
)

func (in *readInput) check() error {
	anchors := 0
	for _, given := range []bool{in.Around != 0, in.From != 0, in.Before != 0, in.Last, in.Message != 0} {
		if given {
			anchors++
		}
	}
	switch {
	case strings.Trim(in.SessionID, " ./") == "":
		return errors.New("session_id must be a session's id; the other tools give them")
	case min(in.Around, in.From, in.Before, in.Message, in.Offset) < 0:
		return errors.New("a message number or an offset cannot be negative")
	case anchors > 1:
		return errors.New("give only one of around, from, before, last and message")
	case in.Offset != 0 && in.Message == 0:
		return errors.New("offset goes with message; to page through a session, use from")
	}
	return nil
}

func (c *call) read(ctx context.Context, in readInput) (string, error) {
	if err := in.check(); err != nil {
		return "", err
	}
	s, err := c.daemon.Resolve(ctx, strings.TrimSpace(in.SessionID))
	if err != nil {
		return "", err
	}
	head := notice + c.sessionHeading(&s)
	if in.Message != 0 {
		return c.readMessage(ctx, head, s.ID, in.Message, in.Offset)
	}

	var earlier, later wire.MessagePage // each leads away from the message asked for
	var focus, beyond int
	if !in.Last && in.Before == 0 {
		first := max(in.Around, in.From, 1)
		later, err = c.messages(ctx, s.ID, url.Values{"from": {strconv.Itoa(first)}, "limit": {strconv.Itoa(pageLength)}})
		if err != nil {
			return "", err
		}
		if len(later.Messages) == 0 && first > 1 {
			return "", fmt.Errorf("the session ends before message %d; last=true shows its end", first)
		}
		beyond, err = c.idAfter(ctx, s.ID, later)
		if err != nil {
			return "", err
		}
		if in.Around != 0 && len(later.Messages) > 0 {
			focus = later.Messages[0].ID // Around may be a former id
		}
	}
	if in.Last || in.Before != 0 || in.Around != 0 {
		query := url.Values{"order": {"newest"}, "limit": {strconv.Itoa(pageLength)}}
		if !in.Last {
			query.Set("before", strconv.Itoa(max(in.Before, in.Around)))
		}
		earlier, err = c.messages(ctx, s.ID, query)
		if err != nil {
			return "", err
		}
	}
	head += fmt.Sprintf("%d prompts and %d tool calls, from %s to %s\n\n", s.Prompts, s.Calls, stamp(s.StartedAt), stamp(s.LastSeen))
	return head + page(earlier, later, focus, beyond, bodyBytes-len(head)), nil
}

// idAfter returns the id of the message that follows a page, or zero. It cannot be worked
// out, since the next number may be the former id of a message further on.
func (c *call) idAfter(ctx context.Context, sessionID string, p wire.MessagePage) (int, error) {
	if p.Next == nil {
		return 0, nil
	}
	next, err := c.messages(ctx, sessionID, url.Values{"before": {*p.Next}, "limit": {"1"}})
	if err != nil || len(next.Messages) == 0 {
		return 0, err
	}
	return next.Messages[0].ID, nil
}

// page fills room with the messages nearest to where earlier and later meet. beyond is
// the id of the message after later, if there is one.
func page(earlier, later wire.MessagePage, focus, beyond, room int) string {
	var above, below []string
	take := func(shown *[]string, from []wire.Message, leave int) {
		for len(*shown) < len(from) {
			text := entry(&from[len(*shown)], focus)
			if room-len(text) < leave {
				return
			}
			*shown, room = append(*shown, text), room-len(text)
		}
	}
	take(&above, earlier.Messages, room*2/3) // what follows a hit is worth more than what led to it
	take(&below, later.Messages, 0)
	take(&above, earlier.Messages, 0)
	if len(above)+len(below) == 0 {
		return "No messages here."
	}

	var onward []string
	if n := len(above); n == 0 && len(earlier.Messages) > 0 {
		onward = append(onward, fmt.Sprintf("Earlier messages: before=%d.", later.Messages[0].ID))
	} else if n < len(earlier.Messages) || earlier.Next != nil {
		onward = append(onward, fmt.Sprintf("Earlier messages: before=%d.", earlier.Messages[n-1].ID))
	}
	switch n := len(below); {
	case n < len(later.Messages):
		onward = append(onward, fmt.Sprintf("Later messages: from=%d.", later.Messages[n].ID))
	case beyond != 0:
		onward = append(onward, fmt.Sprintf("Later messages: from=%d.", beyond))
	case n > 0:
		onward = append(onward, "That is the last message.")
	}
	slices.Reverse(above)
	return strings.Join(slices.Concat(above, below), "") + "\n" + strings.Join(onward, " ")
}

// entry writes a message as a page has it.
func entry(m *wire.Message, focus int) string {
	size := asideBytes
	if m.ID == focus || m.Kind == "prompt" || m.Kind == "brief" || m.Kind == "reply" {
		size = speechBytes
	}
	text, next := block(cmp.Or(m.Text, m.Input), 0, size)
	// A call shows its command or file, and an edit has much more to it than that.
	if next != 0 || len(m.Input) > len(m.Text)+asideBytes {
		text += fmt.Sprintf("(cut from %d characters: message=%d has all)\n", utf8.RuneCountInString(whole(m)), m.ID)
	}
	return label(m) + "\n" + text + lead(m)
}

// lead says where a notice leads, on a line of its own, or is "".
func lead(m *wire.Message) string {
	switch {
	case m.Link.Target() == "":
		return ""
	case m.Link.SessionID != "":
		return "leads to session " + name(m.Link.SessionID, idBytes) + "\n"
	default:
		return "leads to " + quoted(m.Link.Web(), excerptBytes) + "\n"
	}
}

func label(m *wire.Message) string {
	parts := []string{"#" + strconv.Itoa(m.ID), m.Kind, name(m.Tool, nameBytes)}
	if m.IsError {
		parts = append(parts, "(failed)")
	}
	if m.Kind == "prompt" || m.Kind == "brief" {
		parts = append(parts, stamp(m.At))
	}
	return client.JoinKnown(" ", parts...)
}

// whole is all the text of a message.
func whole(m *wire.Message) string { return cmp.Or(m.Input, m.Text) }

func (c *call) readMessage(ctx context.Context, head, sessionID string, id, offset int) (string, error) {
	m, err := c.message(ctx, sessionID, id)
	if err != nil {
		return "", err
	}
	head += label(m) + "\n" + lead(m)
	text, next := block(whole(m), offset, bodyBytes-len(head))
	switch {
	case text == "" && offset > 0:
		return "", fmt.Errorf("message %d ends before offset %d", id, offset)
	case next != 0:
		text += fmt.Sprintf("\nCut from about %d characters. The rest: message=%d offset=%d.", utf8.RuneCountInString(whole(m)), id, next)
	}
	return head + text, nil
}

func (c *call) sessionHeading(s *wire.Session) string {
	out := c.headingOf(s)
	if s.ParentID != nil {
		return out + "a subagent of session " + name(*s.ParentID, idBytes) + "\n"
	}
	return out
}

var errNoMessage = errors.New("the session has no such message")

func (c *call) message(ctx context.Context, sessionID string, id int) (*wire.Message, error) {
	found, err := c.messages(ctx, sessionID, url.Values{"from": {strconv.Itoa(id)}, "until": {strconv.Itoa(id)}})
	if err != nil {
		return nil, err
	}
	if len(found.Messages) == 0 {
		return nil, fmt.Errorf("%w: %d; the numbers have gaps", errNoMessage, id)
	}
	return &found.Messages[0], nil
}

func (c *call) messages(ctx context.Context, sessionID string, query url.Values) (wire.MessagePage, error) {
	query.Set("inherited", "true") // a fork makes no sense without its opening
	return c.daemon.Messages(ctx, sessionID, query)
}
