package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/all"
	"whowaits/internal/control/acp"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// The options of a form's Ask. Their ids are ACP's actions.
const acceptForm, declineForm = "accept", "decline"

// noteSuffix follows a field's key in the key of the field that takes the user's own words instead.
var noteSuffix = lazyregexp.New(`^_(custom|other|note\d*)$`)

// form is what ACP calls an elicitation. Each of its fields is a question.
type form struct {
	fields []formField
	// outlivesTurn says that the agent does not wait for it. late says that the turn has
	// ended and the agent was told to forget it, so the answer is sent as a prompt.
	outlivesTurn, late bool
}

type formField struct {
	key    string
	schema gjson.Result
	query  session.Query
	values []any  // of the query's options; nil leaves the field empty
	free   bool   // it offers no values of its own
	note   string // the key of its field for own words, if it has one
	other  string // the value that goes with those, if any
}

// parseForm makes an Ask of an elicitation. One with no fields is a permission.
func parseForm(m acp.Message) (*Ask, error) {
	params := gjson.ParseBytes(m.Params)
	if params.Get("mode").Str != "form" {
		return nil, errors.New("only forms can be shown")
	}
	f := &form{outlivesTurn: all.Extension(params, agent.OutlivesTurn).Exists()}
	required := map[string]bool{}
	for _, key := range params.Get("requestedSchema.required").Array() {
		required[key.Str] = true
	}
	for key, schema := range params.Get("requestedSchema.properties").ForEach {
		field, known := parseField(key.Str, schema)
		switch {
		case !known && required[key.Str]:
			return nil, fmt.Errorf("the field %q is of a type that cannot be shown", key.Str)
		case !known:
		case !required[key.Str] && f.lastHasNote(&field):
			f.fields[len(f.fields)-1].note = key.Str
		default:
			f.fields = append(f.fields, field)
		}
	}

	message := session.Clean(params.Get("message").Str)
	ask := &Ask{ID: uuid.NewString(), request: m.ID, form: f, Options: []Option{{acceptForm, "Accept", "allow_once"}, {declineForm, "Decline", "reject_once"}}}
	questions := []fields{}
	for i := range f.fields {
		field := &f.fields[i]
		field.word(message, i == 0)
		field.listOptions(required[field.key])
		ask.Questions, questions = append(ask.Questions, field.query), append(questions, questionInput(field.query))
	}
	call := fields{"toolCallId": cmp.Or(params.Get("toolCallId").Str, ask.ID), "title": message}
	if len(questions) > 0 {
		call["rawInput"] = fields{"questions": questions}
	}
	ask.ToolCall = encode(call)
	return ask, nil
}

func parseField(key string, schema gjson.Result) (f formField, known bool) {
	kind := schema.Get("type").Str
	f = formField{key: key, schema: schema, query: session.Query{Multiple: kind == "array"}}
	choices := schema
	if f.query.Multiple {
		choices = schema.Get("items")
	}
	for _, choice := range slices.Concat(choices.Get("oneOf").Array(), choices.Get("anyOf").Array()) {
		if value := choice.Get("const"); value.Exists() {
			f.offer(cmp.Or(choice.Get("title").Str, value.String()), choice.Get("description").Str, value.Value())
		}
	}
	if len(f.values) == 0 {
		for i, value := range choices.Get("enum").Array() {
			f.offer(cmp.Or(choices.Get(fmt.Sprint("enumNames.", i)).Str, value.String()), "", value.Value())
		}
	}
	if kind == "boolean" && len(f.values) == 0 {
		f.offer("Yes", "", true)
		f.offer("No", "", false)
	}
	f.free = len(f.values) == 0
	return f, !f.free || kind == "string" || kind == "number" || kind == "integer"
}

// offer adds an option. Answers go by labels, so each gets one of its own.
func (f *formField) offer(label, description string, value any) {
	label = cmp.Or(strings.TrimSpace(session.Clean(label)), "(empty)")
	if f.optionOf(label) >= 0 {
		label = fmt.Sprintf("%s (%d)", label, len(f.values)+1)
	}
	f.query.Options = append(f.query.Options, session.QueryOption{Label: label, Description: session.Clean(description)})
	f.values = append(f.values, value)
}

func (f *formField) optionOf(label string) int {
	return slices.IndexFunc(f.query.Options, func(o session.QueryOption) bool { return o.Label == label })
}

// lastHasNote reports whether next takes own words for the last field.
func (f *form) lastHasNote(next *formField) bool {
	if len(f.fields) == 0 || !next.free || next.schema.Get("type").Str != "string" {
		return false
	}
	last := &f.fields[len(f.fields)-1]
	suffix, extends := strings.CutPrefix(next.key, last.key)
	return extends && !last.free && last.note == "" && noteSuffix.MatchString(suffix)
}

// word gives the question its text. An agent's own question stands alone. Any other
// field may make sense only after the form's message, so the first begins with that.
func (f *formField) word(message string, first bool) {
	q := &f.query
	title, description := session.Clean(f.schema.Get("title").Str), session.Clean(f.schema.Get("description").Str)
	switch {
	case all.Extension(f.schema, agent.TitleAsks).Exists():
		q.Header, q.Text = description, cmp.Or(title, message)
	case strings.HasSuffix(f.note, "_custom"):
		q.Header, q.Text = title, cmp.Or(description, message)
	default:
		q.Header = cmp.Or(title, session.Clean(f.key))
		q.Text = strings.TrimSuffix(q.Header+": "+description, ": ")
		if first {
			q.Text = strings.TrimSpace(message + "\n" + q.Text)
		}
	}
}

// listOptions hides the option that stands for own words, and adds what a form has and a question lacks.
func (f *formField) listOptions(required bool) {
	if other := all.Extension(f.schema, agent.OtherOption).Str; other != "" && f.note != "" {
		if i := f.optionOf(other); i >= 0 {
			f.other, f.values, f.query.Options = other, slices.Delete(f.values, i, i+1), slices.Delete(f.query.Options, i, i+1)
		}
	}
	if usual := f.schema.Get("default"); f.free && usual.String() != "" {
		f.offer(usual.String(), "The default", usual.Value())
	}
	if !required && f.note == "" {
		f.offer("Skip", "Leave this empty", nil)
	}
}

// questionInput gives a question as the workspace API's clients know it from a tool's input.
func questionInput(q session.Query) fields {
	options := []fields{}
	for _, o := range q.Options {
		options = append(options, fields{"label": o.Label, "description": o.Description})
	}
	return fields{"question": q.Text, "header": q.Header, "multiSelect": q.Multiple, "options": options}
}

// fill returns the content that a vote puts into the form, or why that does not fit.
func (f *form) fill(v Vote) (fields, error) {
	content := fields{}
	for i := range f.fields {
		field := &f.fields[i]
		picks := field.split(v.Answers[strconv.Itoa(i)])
		if i < len(v.picks) {
			picks = v.picks[i]
		}
		if err := field.fill(content, picks); err != nil {
			return nil, session.Refuse(session.Invalid, "invalid_answer", "the answer to %q %v", session.Excerpt(field.query.Text, session.TitleLength), err)
		}
	}
	return content, nil
}

// split takes apart an answer that has several picks, with a comma after each. A label may hold commas too.
func (f *formField) split(answer string) (picks []string) {
	for rest := strings.TrimSpace(answer); rest != ""; {
		pick := rest
		if f.query.Multiple {
			pick, _, _ = strings.Cut(rest, ", ")
			for _, o := range f.query.Options {
				if len(o.Label) > len(pick) && strings.HasPrefix(rest+", ", o.Label+", ") {
					pick = o.Label
				}
			}
		}
		picks, rest = append(picks, pick), strings.TrimPrefix(rest[len(pick):], ", ")
	}
	return picks
}

func (f *formField) fill(content fields, picks []string) (err error) {
	var values []any
	var own, labels []string
	for _, pick := range picks {
		if i := f.optionOf(pick); i < 0 {
			own = append(own, pick)
		} else if f.values[i] != nil {
			values = append(values, f.values[i])
		}
	}
	switch words := strings.Join(own, ", "); {
	case len(picks) == 0:
		return errors.New("is missing")
	case len(own) == 0:
	case f.free:
		content[f.key], err = f.parse(words)
		return err
	case f.note == "":
		for _, o := range f.query.Options {
			labels = append(labels, o.Label)
		}
		return errors.New("must be one of: " + session.Excerpt(strings.Join(labels, ", "), session.SummaryLength))
	default:
		content[f.note] = words
		if f.other != "" {
			values = append(values, f.other)
		}
	}
	if len(values) > 0 && f.query.Multiple {
		content[f.key] = values
		return f.within(float64(len(values)), "minItems", "maxItems", "must have %s %s picks")
	} else if len(values) > 0 {
		content[f.key] = values[0]
	}
	return nil
}

// parse reads what was typed into a free field. A pattern or a format is left to whoever asks.
func (f *formField) parse(text string) (any, error) {
	kind := f.schema.Get("type").Str
	if kind == "string" {
		return text, f.within(float64(utf8.RuneCountInString(text)), "minLength", "maxLength", "must have %s %s characters")
	}
	number := gjson.Parse(text)
	switch {
	case number.Type != gjson.Number || !json.Valid([]byte(text)):
		return nil, errors.New("must be a number")
	case kind == "integer" && number.Num != math.Trunc(number.Num):
		return nil, errors.New("must be a whole number")
	default:
		return json.RawMessage(text), f.within(number.Num, "minimum", "maximum", "must be %s %s")
	}
}

// within checks n against the schema's bounds of these names.
func (f *formField) within(n float64, least, most, format string) error {
	if bound := f.schema.Get(least); bound.Type == gjson.Number && n < bound.Num {
		return fmt.Errorf(format, "at least", bound.Raw)
	}
	if bound := f.schema.Get(most); bound.Type == gjson.Number && n > bound.Num {
		return fmt.Errorf(format, "at most", bound.Raw)
	}
	return nil
}

// reply words a vote's answers as a prompt.
func (f *form) reply(v Vote) string {
	parts := make([]string, len(f.fields))
	for i := range f.fields {
		parts[i] = "You asked: " + f.fields[i].query.Text + "\nMy answer: " + v.Answers[strconv.Itoa(i)]
	}
	return strings.Join(parts, "\n\n")
}
