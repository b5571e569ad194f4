package wire

import (
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"

	"whowaits/internal/session"
)

// Ask is what a blocked session wants to know.
type Ask struct {
	ID         string          `json:"id"`
	Kind       string          `json:"kind" enum:"permission,question,dialog"`
	Summary    string          `json:"summary"`
	Options    []AskOption     `json:"options" doc:"The choices, or the options of the only question. With none, allow or deny"`
	Answerable bool            `json:"answerable"`
	Subagent   string          `json:"subagent,omitempty" doc:"Who asks, if not the session itself"`
	Detail     string          `json:"detail,omitempty" doc:"The whole command, diff or dialog"`
	DetailCut  bool            `json:"detail_cut,omitempty" doc:"detail is only the start; the session's /asks has all of it"`
	Action     *session.Action `json:"action,omitempty" doc:"What is asked for, if that is known. A live row has it without edits and plan"`
	Questions  []AskQuestion   `json:"questions,omitempty"`
}

// AskOption is one answer that the agent offers.
type AskOption struct {
	ID       string `json:"id"`
	Label    string `json:"label"`
	Decision string `json:"decision" enum:"allow,deny" doc:"The decision to send with it"`
	Lasting  bool   `json:"lasting,omitempty" doc:"It also decides later asks"`
}

// AskQuestion is one question of an ask.
type AskQuestion struct {
	Text     string           `json:"text"`
	Header   string           `json:"header,omitempty"`
	Multiple bool             `json:"multiple"`
	Options  []QuestionOption `json:"options"`
}

// QuestionOption is one answer to a question.
type QuestionOption struct {
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// AskList is a session's open asks, whole.
type AskList struct {
	Asks []Ask `json:"asks" doc:"Oldest first"`
}

// AnswerRequest answers one ask.
type AnswerRequest struct {
	AskID    string           `json:"ask_id" minLength:"1"`
	Decision string           `json:"decision" enum:"allow,deny"`
	OptionID string           `json:"option_id,omitempty"`
	Answers  map[string]Picks `json:"answers,omitempty" doc:"By a question's index from 0, or by its text: a label or the user's own words"`
	Message  string           `json:"message,omitempty" maxLength:"100000" doc:"Why it is denied, where the agent takes a reason"`
}

// Picks is the answer to one question: a string, or a list if it takes several.
type Picks []string

// UnmarshalJSON implements json.Unmarshaler.
func (p *Picks) UnmarshalJSON(data []byte) error {
	*p = make(Picks, 1)
	if json.Unmarshal(data, &(*p)[0]) == nil {
		return nil
	}
	return json.Unmarshal(data, (*[]string)(p))
}

// Schema implements huma.SchemaProvider.
func (Picks) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeString}}}}
}

// ReplyRequest sends text to a session.
type ReplyRequest struct {
	Text      string  `json:"text"`
	RequestID string  `json:"request_id,omitempty" maxLength:"128" doc:"A repeat from the same device sends nothing, and gets the first result"`
	Queue     bool    `json:"queue,omitempty" doc:"Text that cannot go now is stored, and goes when the turn ends"`
	NotBefore float64 `json:"not_before,omitempty" minimum:"0" maximum:"1e11" doc:"Store it, to go at this time, which is at most 62 days away. It is held if another turn begins first"`
}

// Act is the record of an answer or a reply.
type Act struct {
	TS       float64 `json:"ts"`
	Decision string  `json:"decision" enum:"allow,deny,reply,keys,start,stop,withdraw,close,settings" doc:"All but the first four only with all=true"`
	Device   string  `json:"device" doc:"Its name at the time"`
	DeviceID string  `json:"device_id,omitempty" doc:"Absent for the admin token"`
	AskID    string  `json:"ask_id,omitempty"`
	Summary  string  `json:"summary,omitempty" doc:"What was asked"`
	Text     string  `json:"text,omitempty" doc:"The choice, the answers, the reason or the reply"`
	Queued   string  `json:"queued,omitempty" doc:"In the answer to a reply that was stored: its id in the queue"`
}

// ActPage is one page of a session's record.
type ActPage struct {
	Answers []Act   `json:"answers" doc:"Newest first"`
	Next    *string `json:"next"`
}
