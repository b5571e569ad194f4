package wire

// Limits is today's cost, and each agent's usage windows as it last told them.
type Limits struct {
	Today  Today   `json:"today"`
	Limits []Limit `json:"limits" doc:"By agent, folder and machine"`
	Now    float64 `json:"now" doc:"The daemon's clock"`
}

// Today is what all sessions have used in the viewer's day.
type Today struct {
	Day string `json:"day"`
	Cost
}

// Limit is the newest reading of one allowance, in one of an agent's folders on one machine.
type Limit struct {
	Client    string   `json:"client"`
	Folder    string   `json:"folder,omitempty" doc:"Which of agent_folders; absent for the agent's own"`
	Pool      string   `json:"pool,omitempty" doc:"An allowance that is counted apart, such as one model's"`
	Machine   string   `json:"machine"`
	MachineID string   `json:"machine_id"`
	ReadAt    float64  `json:"read_at" doc:"When the agent told it"`
	Windows   []Window `json:"windows"`
}

// Window is a period in which a plan allows only so much.
type Window struct {
	Label       string   `json:"label" doc:"Its length, such as '5 h'; empty if unknown"`
	Minutes     int      `json:"window_minutes,omitempty"`
	UsedPercent *float64 `json:"used_percent,omitempty" doc:"Absent once the window has reset"`
	ResetsAt    float64  `json:"resets_at,omitempty" doc:"Absent if the agent did not say"`
}
