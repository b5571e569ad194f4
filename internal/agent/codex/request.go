package codex

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// The requests that can be answered from outside. The others are left to the terminal.
const (
	commandApproval = "item/commandExecution/requestApproval"
	changeApproval  = "item/fileChange/requestApproval"
	userInput       = "item/tool/requestUserInput"
)

// Each choice's id is the decision that Codex takes.
var (
	allowOnce = session.Choice{ID: "accept", Label: "Allow", Allows: true}
	deny      = session.Choice{ID: "decline", Label: "Deny"}
)

const (
	forSession = "acceptForSession"
	forGood    = "acceptWithExecpolicyAmendment"
)

func allowForSession(what string) session.Choice {
	return session.Choice{ID: forSession, Label: "Allow " + what + " for the rest of this session (not saved)", Allows: true, Lasting: true}
}

// allowForGood words the rule that Codex would add to the file rules.
func allowForGood(prefix gjson.Result, rules string) session.Choice {
	var words []string
	for _, word := range prefix.Array() {
		if quoted := strconv.Quote(word.Str); quoted != `"`+word.Str+`"` || word.Str == "" || strings.Contains(word.Str, " ") {
			word.Str = quoted
		}
		words = append(words, word.Str)
	}
	label := "Always allow commands that start with `" + strings.Join(words, " ") + "`, outside the sandbox and in every project (saved in " + rules + ")"
	return session.Choice{ID: forGood, Label: label, Allows: true, Lasting: true}
}

// request is something that the daemon has asked its clients.
type request struct {
	notice
	ask     session.Ask
	spent   bool          // we have sent an answer
	settled chan struct{} // closed once it is no longer open
}

// newRequest reads a request. Its ask's id rests only on what the daemon repeats to
// each new subscriber. A file change is not answerable before showChanges.
func newRequest(n notice, rules string) *request {
	p := n.params
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{n.id, p.Get("threadId").Str, p.Get("turnId").Str, p.Get("itemId").Str}))
	r := &request{notice: n, settled: make(chan struct{})}
	r.ask = session.Ask{ID: fmt.Sprintf("codex-%x", sum[:12]), Kind: session.Permission, At: n.at}
	if started := p.Get("startedAtMs").Int(); started > 0 {
		r.ask.At = session.Time(started)
	}
	switch n.method {
	case commandApproval:
		r.showCommand(rules)
	case userInput:
		r.showQuestions()
	}
	return r
}

// answerable reports whether the user can be shown all that r asks.
func (r *request) answerable() bool {
	return r.ask.Summary != "" && len(r.ask.Detail) <= session.MaxAskDetail
}

// shellWrapper matches a command that is nothing but one quoted script for a system shell.
var shellWrapper = lazyregexp.New(`^(?:/usr)?/bin/(?:ba|z)?sh -l?c '([^']+)'$`)

func (r *request) showCommand(rules string) {
	p := r.params
	command, host := p.Get("command").Str, p.Get("networkApprovalContext.host").Str
	if kind := p.Get("kind").Str; kind != "" && kind != "command" || command == "" && host == "" {
		return
	}
	script := shellWrapper.ReplaceAllString(command, "$1")
	summary, same := "Run: "+script, "this exact command in this folder"
	r.ask.Action = &session.Action{Kind: session.ActionCommand, Tool: shell, Command: session.Clean(command)}
	if host != "" {
		summary, same = "Connect to "+host, session.Clean("connections to "+host)
		r.ask.Action = &session.Action{Kind: session.ActionFetch}
	}
	r.ask.Action.Summary = session.Excerpt(cmp.Or(host, script), session.SummaryLength)
	r.ask.Action = r.ask.Action.Bounded()
	r.show(summary, command, [][2]string{
		{"Folder", p.Get("cwd").Str}, {"Network access to", host},
		{"Added permissions", p.Get("additionalPermissions").String()}, {"Reason", p.Get("reason").Str},
	})
	r.ask.Choices = []session.Choice{allowOnce}
	// Where Codex would remember the command for good, it also does for a session.
	offered, rule := p.Get("availableDecisions"), r.rule()
	if !offered.IsArray() || rule.Exists() || slices.ContainsFunc(offered.Array(), func(d gjson.Result) bool { return d.Str == forSession }) {
		r.ask.Choices = append(r.ask.Choices, allowForSession(same))
	}
	if rule.Exists() {
		r.ask.Choices = append(r.ask.Choices, allowForGood(rule.Get(forGood+".execpolicy_amendment"), rules))
	}
	r.ask.Choices = append(r.ask.Choices, deny)
}

// rule returns the decision, if one is offered, that allows all commands with some prefix.
func (r *request) rule() gjson.Result {
	for _, decision := range r.params.Get("availableDecisions").Array() {
		if decision.Get(forGood + ".execpolicy_amendment.0").Exists() {
			return decision
		}
	}
	return gjson.Result{}
}

// showChanges takes the changes of the item that a file change's request names.
func (r *request) showChanges(changes gjson.Result) {
	var paths, diffs []string
	var edits []session.FileEdit
	for _, change := range changes.Array() {
		path, diff, kind := change.Get("path").Str, change.Get("diff").Str, change.Get("kind.type").Str
		heading := kind + " " + path
		if to := change.Get("kind.move_path").Str; to != "" {
			heading += ", and move it to " + to
		}
		edit := fileEdit(path, kind, change.Get("kind.move_path").Str, diff)
		if kind == "add" || kind == "delete" {
			diff = edit.Hunks[0].Lines
		}
		edits = append(edits, edit)
		paths, diffs = append(paths, path), append(diffs, heading+"\n"+strings.TrimSuffix(diff, "\n"))
	}
	if action := session.EditAction(edits...); action != nil {
		action.Tool = "Edit"
		r.ask.Action = action.Bounded()
		r.show("Edit: "+strings.Join(paths, ", "), strings.Join(diffs, "\n\n"), [][2]string{
			{"Also allows writes under", r.params.Get("grantRoot").Str}, {"Reason", r.params.Get("reason").Str},
		})
		r.ask.Choices = []session.Choice{allowOnce, allowForSession("any change to these files"), deny}
	}
}

// show makes r a request for permission. Notes are pairs of a name and a value, and
// those with a value follow the detail.
func (r *request) show(summary, detail string, notes [][2]string) {
	detail += "\n"
	for _, note := range notes {
		if note[1] != "" {
			detail += "\n" + note[0] + ": " + note[1]
		}
	}
	r.ask.Summary = session.Excerpt(summary, session.SummaryLength)
	r.ask.Detail = session.Clean(strings.Trim(detail, "\n"))
}

func (r *request) showQuestions() {
	var queries []session.Query
	for _, q := range r.params.Get("questions").Array() {
		if q.Get("isSecret").Bool() {
			return // our record of answers would keep it
		}
		query := session.Query{Text: session.Clean(q.Get("question").Str), Header: session.Clean(q.Get("header").Str)}
		for _, o := range q.Get("options").Array() {
			query.Options = append(query.Options, session.QueryOption{
				Label: session.Clean(o.Get("label").Str), Description: session.Clean(o.Get("description").Str),
			})
		}
		queries = append(queries, query)
	}
	if len(queries) > 0 && len(r.params.Raw) <= session.MaxAskDetail {
		r.ask.Kind, r.ask.Questions = session.Question, queries
		r.ask.Summary = session.Excerpt(queries[0].Text, session.SummaryLength)
		r.ask.Action = &session.Action{Kind: session.ActionQuestion, Summary: r.ask.Summary}
	}
}

// result returns what tells the daemon of an answer. A question is denied by
// leaving it without answers.
func (r *request) result(a *session.Answer) object {
	switch {
	case r.method == userInput:
		answers := object{}
		for i, q := range r.params.Get("questions").Array() {
			if a.Allow && i < len(a.Picks) {
				answers[q.Get("id").Str] = object{"answers": a.Picks[i]}
			}
		}
		return object{"answers": answers}
	case !a.Allow:
		return object{"decision": deny.ID}
	case a.Choice.ID == forSession:
		return object{"decision": forSession}
	case a.Choice.ID == forGood:
		return object{"decision": r.rule().Value()}
	default:
		return object{"decision": allowOnce.ID}
	}
}
