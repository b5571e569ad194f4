package agent

// Keyboard says how to type at an agent that runs in a terminal.
type Keyboard struct{}
