package control

import (
	"cmp"
	"context"
	"sync"
	"time"

	"whowaits/internal/auth"
	"whowaits/internal/session"
)

const switchingAway = "away"

// AwayRequest switches away mode. It gives a length, since machines' clocks may differ.
type AwayRequest struct {
	On      bool `json:"On"`
	Minutes int  `json:"Minutes"` // zero for the default
}

// MachineAway is what an AwayRequest did on another machine.
type MachineAway struct {
	Machine session.Machine
	Away    session.Away
	Err     error
}

// SetAway switches away mode on this machine, and then on the others that share the database.
func (c *Controller) SetAway(ctx context.Context, by auth.Device, r AwayRequest) (here session.Away, others []MachineAway, err error) {
	here, err = c.setAway(ctx, by, "", r)
	fleet := c.Hub.Fleet()
	if err != nil || fleet == nil {
		return here, nil, err
	}
	for _, member := range fleet.Machines {
		if !member.Local {
			others = append(others, MachineAway{Machine: member.Machine})
		}
	}
	var calls sync.WaitGroup
	for i := range others {
		other := &others[i]
		calls.Go(func() { other.Away, other.Err = call[session.Away](ctx, c, by, &other.Machine, switchingAway, "", r) })
	}
	calls.Wait()
	return here, others, nil
}

func (c *Controller) setAway(ctx context.Context, by auth.Device, _ string, r AwayRequest) (session.Away, error) {
	_, err := c.apply(ctx, by, func() (session.Act, error) {
		if r.Minutes < 0 || r.Minutes > int(session.MaxAway/time.Minute) {
			return session.Act{}, session.Refuse(session.Invalid, "invalid_time", "away mode lasts from a minute to %.0f hours", session.MaxAway.Hours())
		}
		if !r.On {
			return session.Act{Decision: session.SetAway, Text: "off"}, c.AwayMode.Set(session.Away{})
		}
		length := cmp.Or(time.Duration(r.Minutes)*time.Minute, session.DefaultAway)
		return session.Act{Decision: session.SetAway, Text: "on for " + length.String()}, c.AwayMode.Set(session.Away{Until: session.Now().Add(length), Device: by.Name})
	})
	return c.AwayMode.Get(), err
}
