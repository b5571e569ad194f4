package wire

// Away is the state of away mode, in which a finished turn outside tmux and Herdr waits for a reply.
type Away struct {
	AwayState
	DefaultMinutes int           `json:"default_minutes"`
	MaxMinutes     int           `json:"max_minutes"`
	Others         []MachineAway `json:"others,omitempty" doc:"In the answer to a change: the other machines that share the database"`
}

// AwayState is away mode on one machine.
type AwayState struct {
	On      bool    `json:"on"`
	Until   float64 `json:"until,omitempty" doc:"When it ends by itself"`
	Device  string  `json:"device,omitempty" doc:"Who switched it on"`
	Problem string  `json:"problem,omitempty" doc:"While it is on: why no turn will wait, and the remedy"`
}

// MachineAway is what a change of away mode did on another machine.
type MachineAway struct {
	Machine string     `json:"machine" doc:"Its name"`
	State   *AwayState `json:"state,omitempty" doc:"Absent if the change failed"`
	Error   string     `json:"error,omitempty"`
}

// AwayRequest switches away mode.
type AwayRequest struct {
	On      bool `json:"on"`
	Minutes int  `json:"minutes,omitempty" minimum:"1" doc:"For how long from now; default_minutes if absent, and at most max_minutes"`
}
