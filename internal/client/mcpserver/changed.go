package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
)

var changedTool = tool{
	"who_changed_file", "Who changed this file",
	"List the user's coding-agent sessions that edited a file, and not those that only read or mentioned it. " +
		"Use it for \"why was this changed?\", or to learn whether another agent is at work on a file. " +
		"It returns running sessions first and then the most recent, each with the message number of its latest edit, for read_session's around. " +
		"It knows the agents' edit tools, and not what shell commands or people changed.",
}

type changedInput struct {
	Path   string `json:"path" jsonschema:"The file's absolute path, which finds it in every worktree of its project; or its last parts (src/cart.ts), which find it in any project"`
	Agent  string `json:"agent,omitempty" jsonschema:"Only the agent with this name"`
	Cursor string `json:"cursor,omitempty" jsonschema:"From an earlier answer about the same file, for its next page"`
	Offset int    `json:"offset,omitempty" jsonschema:"Entries to skip, as given by an answer that was cut"`
}

// editedBytes is the room for an edited file's path.
const editedBytes = 300

func (c *call) changed(ctx context.Context, in changedInput) (string, error) {
	if strings.TrimSpace(in.Path) == "" {
		return "", errors.New("path is empty: give the file's absolute path, or its last parts")
	}
	page, err := c.daemon.Sessions(ctx, url.Values{
		"changed": {in.Path}, "client": {strings.TrimSpace(in.Agent)}, "before": {in.Cursor}, "limit": {strconv.Itoa(maxHits)},
	})
	if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Code == "invalid_cursor" {
		return "", errors.New("cursor must be the one that an earlier answer about this file gave")
	} else if err != nil {
		return "", err
	}
	found := slices.Concat(page.Running, page.Sessions)
	if slices.ContainsFunc(found, func(s wire.Session) bool { return s.Edit == nil }) {
		return "", errors.New("the daemon is older than this server, and does not know who changed a file; restart it")
	}
	head := "No session edited that file. Archived sessions, and changes made by shell commands, are left out.\n"
	if len(found) > 0 {
		head = "Sessions that edited it, running ones first.\n"
	}
	if page.Next != nil {
		head += "After these there are more: call again with cursor=" + strconv.Quote(*page.Next) + ".\n"
	}
	return list(head+c.caveats(ctx, nil, false), len(found), in.Offset, func(i int) string {
		s := &found[i]
		when, by := "last active "+stamp(s.LastSeen), ""
		if s.Connected {
			when = "running"
		}
		if s.Edit.SessionID != s.ID {
			by = "of its subagent " + name(s.Edit.SessionID, idBytes)
		}
		edit := fmt.Sprintf("edited %s in #%d", quoted(s.Edit.Path, editedBytes), s.Edit.MessageID)
		return c.headingOf(s) + when + "; " + client.JoinKnown(" ", edit, by) + "\n"
	})
}
