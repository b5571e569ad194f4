package api

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"whowaits/internal/agent"
	"whowaits/internal/history/takeout"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// Local is the machine that the daemon runs on, with the agents that it knows.
type Local struct {
	MachineID string
	Agents    []agent.Agent
}

func notResumable(format string, args ...any) error {
	return session.Refuse(session.Conflict, "not_resumable", format, args...)
}

func (a *API) getResume(ctx context.Context, in *IDPath) (*wire.Resume, error) {
	s, plan, err := a.planFor(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	owner, err := a.Local.resumer(&s)
	if err != nil {
		return nil, err
	}
	if err := plan.Refusal(s.ID); err != nil {
		return nil, err
	}
	out := wire.Resume{
		Argv: append([]string{owner.Name}, owner.Resume(s.ID)...), Directory: s.Directory,
		SessionID: s.ID, Running: a.Hub.Connected()[s.ID], Note: owner.ResumeCaution.Text,
	}
	words := out.Argv
	if plan.Environ != nil {
		out.Environ, words = plan.Environ, slices.Concat([]string{"env"}, plan.Environ, out.Argv)
	}
	out.Command = shellLine("cd", out.Directory) + " && " + shellLine(words...)
	if plan.State == takeout.Partial {
		out.Note = strings.TrimSpace(plan.Reason + ". " + out.Note)
	}
	if s.ID != in.ID {
		out.Note = strings.TrimSpace("This resumes the session that started the subagent. " + out.Note)
	}
	return &out, nil
}

// topLevel returns the session with this id or, for a subagent, the one above it all.
func (a *API) topLevel(ctx context.Context, id string) (session.Session, error) {
	for met := map[string]bool{}; !met[id]; {
		record, err := a.Store.Record(ctx, id)
		if len(met) > 0 && errors.Is(err, session.ErrNotFound) {
			break
		}
		if err != nil || record.ParentID == "" {
			return record.Session, err
		}
		met[id], id = true, record.ParentID
	}
	return session.Session{}, notResumable("this is a subagent, and the session that started it is not known")
}

// mcpID is the form of the ids that the MCP wrapper makes up. Its client may have an agent's name.
var mcpID = lazyregexp.New(`^[0-9a-f]{32}$`)

// resumer returns the agent that can resume s here, or says why none can. It does not look at files.
func (l Local) resumer(s *session.Session) (*agent.Agent, error) {
	i := slices.IndexFunc(l.Agents, func(a agent.Agent) bool { return a.Name == s.Client && a.Resume != nil })
	switch {
	case s.Machine.ID != l.MachineID:
		return nil, notResumable("this session is on another machine, %s", s.Machine.Name)
	case mcpID.MatchString(s.ID):
		return nil, notResumable("this is a record of calls to an MCP server, not an agent's own session")
	case session.IsReported(s.ID):
		return nil, notResumable("this session reported for itself, and did not say how to resume it")
	case strings.HasPrefix(s.ID, "herdr-"):
		return nil, notResumable("this Herdr pane did not say which session it held")
	case i < 0:
		return nil, notResumable("no resume command is known for this session's agent")
	case s.Provisional || s.Messages == 0 && !isEmptyFork(s):
		return nil, notResumable("no transcript of this session was found for %s to resume from", l.Agents[i].Label)
	case !filepath.IsAbs(s.Directory):
		return nil, notResumable("the folder that this session ran in is not known")
	case strings.ContainsFunc(s.ID+s.Directory, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }):
		return nil, notResumable("this session's id or folder holds a control character, which is not safe to paste into a terminal")
	}
	return &l.Agents[i], nil
}

// isEmptyFork reports whether a session with no messages has a transcript that goes on from another's.
// A branch that we hosted names its parent before it has any transcript.
func isEmptyFork(s *session.Session) bool { return s.DeclaredFork != "" && s.HostedBy == "" }

var bareWord = lazyregexp.New(`^[\w/-][\w/.=:@+-]*$`)

// shellQuoter closes the quotes around a backslash too, which fish would read inside them.
var shellQuoter = strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`)

// shellLine quotes words for sh, bash, zsh and fish alike.
func shellLine(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !bareWord.MatchString(word) {
			quoted[i] = "'" + shellQuoter.Replace(word) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
