package session

import (
	"fmt"
	"math"
	"slices"
)

// Limit is what an agent said, at one time, of the usage windows of a plan.
type Limit struct {
	Machine Machine `json:"-"`
	Client  string  `json:"Client"`
	// Folder is the further folder whose account is meant, or "" for the agent's own.
	Folder string `json:"Folder"`
	// Pool names an allowance that is counted apart, such as one model's. It is "" for the plan's main one.
	Pool    string   `json:"Pool"`
	At      Time     `json:"At"`
	Windows []Window `json:"Windows"`
}

// Window is a period in which a plan allows only so much.
type Window struct {
	Minutes int     `json:"Minutes"` // its length; zero if unknown
	Percent float64 `json:"Percent"` // how much of it is used
	ResetAt Time    `json:"ResetAt"` // zero if unknown
}

// End returns when w, one of l's windows, resets at the latest. It is l.At if nothing tells.
func (l *Limit) End(w Window) Time {
	if w.ResetAt != 0 {
		return w.ResetAt
	}
	return l.At + Time(w.Minutes)*60_000
}

// Label names w by its length, as "5 h" or "7 d". Some agents give a minute less than that.
func (w Window) Label() string {
	switch hours := int(math.Round(float64(w.Minutes) / 60)); {
	case w.Minutes == 0:
		return ""
	case w.Minutes < 59:
		return fmt.Sprint(w.Minutes, " min")
	case hours%24 == 0:
		return fmt.Sprint(hours/24, " d")
	default:
		return fmt.Sprint(hours, " h")
	}
}

// WithLimit returns all with l in the place of an older reading of the same allowance.
func WithLimit(all []Limit, l Limit) []Limit {
	i := slices.IndexFunc(all, func(other Limit) bool {
		return other.Client == l.Client && other.Folder == l.Folder && other.Pool == l.Pool
	})
	if i < 0 {
		return append(all, l)
	}
	if l.At >= all[i].At {
		all[i] = l
	}
	return all
}

// ContextFill is how full a session's context window was at one time. One that is dated and
// not Known, as after a compaction, says that earlier ones no longer hold.
type ContextFill struct {
	At      Time `json:"at,omitempty"`
	Known   bool `json:"known,omitempty"`
	Percent int  `json:"percent,omitempty"`
}

// FillOf returns the ContextFill for a share, in percent.
func FillOf(percent float64, at Time) ContextFill {
	return ContextFill{At: at, Known: true, Percent: int(math.Round(min(max(percent, 0), 100)))}
}
