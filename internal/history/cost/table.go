package cost

// Table finds the prices of models. It is safe for concurrent use. A nil Table has the built-in prices.
type Table struct{}

// Model returns the model that an agent calls name, or nil if it is unknown.
func (t *Table) Model(name string) *Model { return nil }

// Model is a model's prices. A nil Model has none.
type Model struct{}

// Price returns what u costs.
func (m *Model) Price(u Use) Sum { return Sum{Unpriced: u.Tokens.Sum()} }

// ContextWindow returns the most tokens that a request can have, or 0 if that is unknown.
func (m *Model) ContextWindow() int64 { return 0 }
