package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session/redact"
)

var searchTool = tool{
	"search_sessions", "Search past sessions",
	"Search all of the user's coding-agent sessions, from every agent and project: prompts, replies, titles, commands, edits and tool output. " +
		"Use it to recall earlier work (\"how did we fix this before?\", \"where did that error come up?\"). " +
		"It matches words, not meaning, so give one to three distinctive ones. It returns up to 10 sessions, most recent first, " +
		"each with an excerpt and a message number for read_session's around. Your own session is left out, unless it is the session_id.",
}

type searchInput struct {
	Query     string `json:"query" jsonschema:"Words that must all occur, a \"quoted phrase\" or a prefix*. Identifiers and paths work as they are"`
	Agent     string `json:"agent,omitempty" jsonschema:"Only the agent with this name"`
	Project   string `json:"project,omitempty" jsonschema:"Only this project with all its worktrees, or this directory and those below it. Its last part will do"`
	Branch    string `json:"branch,omitempty" jsonschema:"Only this git branch"`
	Kind      string `json:"kind,omitempty" jsonschema:"Only these, separated by commas: title, prompt, reply, tool_input, tool_output"`
	From      string `json:"from,omitempty" jsonschema:"The first day, as 2026-03-01"`
	To        string `json:"to,omitempty" jsonschema:"The last day"`
	SessionID string `json:"session_id,omitempty" jsonschema:"List the matching messages of this one session instead"`
	Cursor    string `json:"cursor,omitempty" jsonschema:"From an earlier answer to the same search, for its next page"`
}

const (
	maxHits = 10
	// maxPages bounds the requests of one search, whose pages may hold nothing of use.
	maxPages = 20
)

func (c *call) search(ctx context.Context, in searchInput) (string, error) {
	if strings.TrimSpace(in.Query) == "" {
		return "", errors.New("query is empty: give the words to look for")
	}
	query := url.Values{
		"q": {in.Query}, "client": {strings.TrimSpace(in.Agent)}, "project": {in.Project}, "branch": {in.Branch},
		"kind": {strings.ReplaceAll(in.Kind, " ", "")}, "from": {in.From}, "to": {in.To},
	}
	out := notice
	if in.SessionID != "" {
		s, err := c.daemon.Resolve(ctx, strings.TrimSpace(in.SessionID))
		if err != nil {
			return "", err
		}
		query.Set("session_id", s.ID)
		out += c.sessionHeading(&s)
	}

	found, own, next := 0, false, &in.Cursor
	for pages := 0; next != nil && found < maxHits && pages < maxPages; pages++ {
		// Asking for no more than will be shown keeps the daemon's cursor true.
		results, err := c.hits(ctx, query, *next, maxHits-found)
		if err != nil {
			return "", err
		}
		next = results.Next
		for i := range results.Results {
			hit := &results.Results[i]
			if in.SessionID == "" && c.owns(&hit.Session) {
				own = true
				continue
			}
			hit, err = c.firstHand(ctx, query, hit)
			if err != nil {
				return "", err
			} else if hit == nil {
				continue
			}
			text, err := c.describe(ctx, hit)
			if err != nil {
				return "", err
			}
			if in.SessionID == "" {
				text = c.headingOf(&hit.Session) + text
			}
			out, found = out+"\n"+text, found+1
		}
	}
	if found == 0 && next == nil {
		out = "Nothing matches. Try fewer or other words, a prefix*, or fewer filters.\n"
	} else if found == 0 {
		out = "Nothing matches in the part searched so far.\n"
	}
	return out + "\n" + c.caveats(ctx, next, own), nil
}

// caveats says what a search's answer leaves out.
func (c *call) caveats(ctx context.Context, next *string, own bool) (out string) {
	if next != nil {
		out += "There may be more: repeat the search with cursor=" + strconv.Quote(*next) + ".\n"
	}
	if own {
		out += "Your own session was left out; session_id=" + name(c.caller, idBytes) + " searches it.\n"
	}
	if view, err := c.daemon.Live(ctx); err == nil && !view.Index.Complete {
		out += "whowaits is still indexing, so a later search may find more.\n"
	}
	return out
}

func (c *call) hits(ctx context.Context, query url.Values, cursor string, limit int) (found wire.SearchPage, err error) {
	query = maps.Clone(query)
	query.Set("before", cursor)
	query.Set("limit", strconv.Itoa(limit))
	found, err = c.daemon.Search(ctx, query)
	if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Code == "invalid_cursor" {
		err = errors.New("cursor must be the one that an earlier answer to this search gave")
	}
	return found, err
}

// owns reports whether s is the caller's session or one of its subagents, which share its server.
func (c *call) owns(s *wire.Session) bool {
	return c.caller != "" && (s.ID == c.caller || client.OrEmpty(s.ParentID) == c.caller)
}

// firstHand returns hit, unless it is only a use of these tools. Then it returns another
// hit that can stand for the session, or nil.
func (c *call) firstHand(ctx context.Context, query url.Values, hit *wire.Hit) (*wire.Hit, error) {
	if !isOurs(hit.Tool) {
		return hit, nil
	}
	within := maps.Clone(query)
	within.Set("session_id", hit.SessionID)
	for pages, next := 0, new(""); !query.Has("session_id") && next != nil && pages < maxPages; pages++ {
		found, err := c.hits(ctx, within, *next, pageLength)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(found.Results, func(h wire.Hit) bool { return !isOurs(h.Tool) }); i >= 0 {
			return &found.Results[i], nil
		}
		next = found.Next
	}
	return nil, nil //nolint:nilnil // to find none is no failure
}

// describe says where a hit is, and quotes it. The daemon's snippet will not do: it
// can start or end inside a secret, which redaction would then not know.
func (c *call) describe(ctx context.Context, hit *wire.Hit) (string, error) {
	if hit.Kind == "title" || hit.MessageID == nil {
		return client.JoinKnown(", ", "the title matches", stamp(hit.Session.LastSeen)) + "\n", nil
	}
	where := client.JoinKnown(" ", "#"+strconv.Itoa(*hit.MessageID), hit.Kind, name(hit.Tool, nameBytes), stamp(hit.At))
	m, err := c.message(ctx, hit.SessionID, *hit.MessageID)
	if errors.Is(err, errNoMessage) { // the session has been rewritten since
		return where + "\n", nil
	} else if err != nil {
		return "", err
	}
	word := ""
	if i := slices.IndexFunc(hit.Parts, func(p wire.SnippetPart) bool { return p.Match }); i >= 0 {
		word = hit.Parts[i].Text
	}
	text := plain(m.Text)
	if m.Input != "" && locate(text, word) < 0 {
		text = plain(m.Input)
	}
	at := max(locate(text, word), 0)
	if at > speechBytes { // further in than a page of read_session shows
		where += fmt.Sprintf(", near offset %d", utf8.RuneCountInString(text[:at-asideBytes]))
	}
	return where + "\n" + excerpt(surroundings(text, at, word)), nil
}

// locate returns the index of a match in text, or of its first word if the spaces
// in it differ, or -1.
func locate(text, match string) int {
	if at := strings.Index(text, match); at >= 0 {
		return at
	}
	first, _, _ := strings.Cut(match, " ")
	return strings.Index(text, first)
}

// surroundings returns text, redacted, from a little before the word that it has at an index.
func surroundings(text string, at int, word string) string {
	const (
		margin = 8 << 10 // longer than any secret, a private key included
		lead   = 80
	)
	low, high := runeStart(text, max(at-margin, 0)), runeStart(text, min(at+margin, len(text)))
	near := redact.Text(text[low:high])
	at = locate(near, word)
	if at < 0 { // it was part of a secret
		at = max(strings.Index(near, redact.Mark), 0)
	}
	if at <= lead {
		return near
	}
	return ellipsis + near[runeStart(near, at-lead):]
}
