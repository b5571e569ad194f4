package session

// Configured is the Decision of an Act that changed a session's Settings.
const Configured Decision = "settings"

// Settings are what a user may change of a hosted session. The API gives them as they are.
type Settings struct {
	Model *Setting `json:"model,omitempty" doc:"Absent if the agent offers no choice"`
	Mode  *Setting `json:"mode,omitempty" doc:"Absent if the agent offers no choice"`
}

// Setting is a choice that an agent offers. It never changes.
type Setting struct {
	Current string          `json:"current" doc:"The id in force, which need not be among the options"`
	Options []SettingOption `json:"options"`
}

// SettingOption is one value of a Setting, in the agent's words.
type SettingOption struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// SettingsChange names an option for each setting that is to change.
type SettingsChange struct {
	Model string `json:"model,omitempty" maxLength:"512"`
	Mode  string `json:"mode,omitempty" maxLength:"512"`
}
