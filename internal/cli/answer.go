package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func (a *app) answerCommand() *cobra.Command {
	var askID, message string
	var asJSON bool
	cmd := &cobra.Command{
		Use:        "answer ID [allow | deny | ANSWER…]",
		SuggestFor: []string{"allow", "approve", "deny"},
		Short:      "Read what a session asks, and answer it",
		Long: "With an ID alone, prints what the session asks, in full. An ANSWER is an option's id or label or,\n" +
			"for a question, your own words; give one for each question. --ask makes sure that the answer goes\n" +
			"to the ask that you read, and to no newer one. allow allows once: an option that lasts must be named.\n" +
			"To send a plan back, deny it with -m.",
		Example: "  whowaits answer 21a2891a\n  whowaits answer 21a2891a allow --ask 4c1d9e33\n" +
			"  whowaits answer 21a2891a deny -m 'use the staging database'\n  whowaits answer 21a2891a Postgres",
		Args: takesAtLeast("ID"),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, id, err := a.findToSteer(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			open, err := c.Asks(cmd.Context(), id)
			if err != nil {
				return err
			}
			switch whyNot := whyNotAnswer(cmd.Context(), c, id, open.Asks); {
			case len(args) == 1 && asJSON:
				return a.printJSON(open)
			case len(args) == 1:
				a.printAsks(args[0], open.Asks, whyNot)
				return nil
			case whyNot != "":
				return errors.New(whyNot)
			}
			request, err := composeAnswer(open.Asks, askID, args[1:])
			if err != nil {
				return err
			}
			request.Message = message
			act, err := c.Answer(cmd.Context(), id, request)
			if err != nil {
				return err
			}
			return a.printAct(act, asJSON)
		},
	}
	cmd.Flags().StringVar(&askID, "ask", "", "answer only the ask with this `ID`")
	cmd.Flags().StringVarP(&message, "message", "m", "", "tell the agent why it is denied, in this `TEXT`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

var decisionWords = map[string]string{"allow": "Sent approval", "deny": "Sent denial", "reply": "Sent"}

func (a *app) printAct(act wire.Act, asJSON bool) error {
	if asJSON {
		return a.printJSON(act)
	}
	done := decisionWords[act.Decision]
	if act.Queued != "" {
		done = "Queued as " + itemLabel(act.Queued)
	}
	printf(a.Stdout, "%s: %s\n", done, oneLine(client.JoinKnown(" → ", act.Summary, act.Text)))
	return nil
}

// composeAnswer reads words as the answer to the only open ask, or to the one named.
func composeAnswer(open []wire.Ask, askID string, words []string) (r wire.AnswerRequest, err error) {
	if askID != "" {
		open = slices.DeleteFunc(open, func(ask wire.Ask) bool { return ask.ID != askID })
	}
	switch {
	case len(open) == 0 && askID != "":
		return r, errors.New("that ask is no longer open")
	case len(open) == 0:
		return r, errors.New("the session asks nothing that we know of")
	case len(open) > 1:
		return r, fmt.Errorf("%d asks are open; name one with --ask", len(open))
	}
	ask := &open[0]
	r = wire.AnswerRequest{AskID: ask.ID, Decision: "allow"}
	option := slices.IndexFunc(ask.Options, func(o wire.AskOption) bool { return o.ID == words[0] || strings.EqualFold(o.Label, words[0]) })
	switch word := strings.ToLower(words[0]); {
	case len(words) == 1 && (word == "deny" || word == "allow" && len(ask.Questions) == 0):
		r.Decision = word
	case len(words) == 1 && option >= 0:
		r.Decision, r.OptionID = ask.Options[option].Decision, ask.Options[option].ID
	case len(words) == len(ask.Questions):
		r.Answers = map[string]wire.Picks{}
		for i, text := range words {
			r.Answers[strconv.Itoa(i)] = wire.Picks{text}
		}
	case len(ask.Questions) > 0:
		err = fmt.Errorf("it asks %s; give one answer for each, in quotes", session.Plural(len(ask.Questions), "question"))
	default:
		err = fmt.Errorf("%q is no answer to this; give allow, deny or one of its options", strings.Join(words, " "))
	}
	return r, err
}

// printAsks prints the open asks of the session that the user calls id. whyNot, unless empty, is why none can be answered.
func (a *app) printAsks(id string, open []wire.Ask, whyNot string) {
	if len(open) == 0 {
		printf(a.Stdout, "%s\n", client.JoinKnown(" ", "The session asks nothing that we know of.", oneLine(whyNot)))
	}
	for _, ask := range open {
		how := cmp.Or(whyNot, "Answer it in the agent's terminal.")
		if ask.Answerable {
			how = fmt.Sprintf("whowaits answer %s %s --ask %s", id, answerForms(&ask), ask.ID)
		}
		printf(a.Stdout, "%s\n%s\n", reveal(strings.Join(askLines(&ask), "\n")), reveal(how))
	}
}

func askLines(ask *wire.Ask) []string {
	lines, detail := []string{ask.Summary}, ask.Detail
	if ask.Action != nil && ask.Action.Plan != "" {
		detail = ask.Action.Plan
	}
	if !strings.Contains(ask.Summary, detail) {
		lines = append(lines, "", detail, "")
	}
	for _, q := range ask.Questions {
		if len(ask.Questions) > 1 {
			lines = append(lines, q.Text)
			for _, o := range q.Options {
				lines = append(lines, "  "+client.JoinKnown(": ", o.Label, o.Description))
			}
		}
	}
	for _, o := range ask.Options {
		line := fmt.Sprintf("  %s: %s", o.ID, o.Label)
		if o.Lasting {
			line += " [also decides later asks]"
		}
		lines = append(lines, strings.ReplaceAll(line, "\n", "<U+000A>")) // a label must not pass for two options
	}
	return lines
}

// answerForms says what may follow a session's id, to answer an ask.
func answerForms(ask *wire.Ask) string {
	if len(ask.Questions) > 0 {
		return "ANSWER…"
	}
	forms := "allow|deny"
	if len(ask.Options) > 0 {
		forms += "|OPTION"
	}
	if ask.Action != nil && ask.Action.Kind == session.ActionPlan {
		forms += " [-m FEEDBACK, with deny]"
	}
	return forms
}

// whyNotAnswer returns the reason and the remedy, if a session's ask cannot be answered from here.
func whyNotAnswer(ctx context.Context, c *client.Client, id string, open []wire.Ask) string {
	if slices.ContainsFunc(open, func(ask wire.Ask) bool { return ask.Answerable }) {
		return ""
	}
	view, _ := c.Live(ctx) // the asks can be shown without it
	for _, row := range view.Sessions {
		if row.ID == id {
			return row.WhyNot[session.CanAnswer]
		}
	}
	return ""
}

// reveal spells out the characters that could hide or reorder part of a command.
func reveal(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || unicode.IsPrint(r) && !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "<%U>", r)
		}
	}
	return out.String()
}
