package cost

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"whowaits/internal/config"
	"whowaits/internal/session"
)

// Table finds the prices of models. It is safe for concurrent use. A nil Table has the built-in prices.
type Table struct {
	own    []config.Price
	models sync.Map // a *Model for each name that was asked for
}

var builtinOnly Table

// New returns the built-in prices with the user's own laid over them. It decodes nothing yet.
func New(own []config.Price) *Table {
	return &Table{own: slices.SortedStableFunc(slices.Values(own), func(a, b config.Price) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.Above, b.Above))
	})}
}

// Model returns the model that a Usage calls name, or nil if it is unknown.
func (t *Table) Model(name string) *Model {
	t = cmp.Or(t, &builtinOnly)
	m, ok := t.models.Load(name)
	if !ok {
		m, _ = t.models.LoadOrStore(strings.Clone(name), t.find(strings.ToLower(strings.TrimSpace(name))))
	}
	return m.(*Model)
}

func (t *Table) find(name string) *Model {
	var m Model
	plain, speed := session.CutSpeed(name)
	if listed := builtin().find(plain); listed != nil {
		m.rates = listed.Rates
		if speed != "" {
			m.rates = listed.Speeds[speed]
		}
		t.overlay(&m, session.AtSpeed(listed.ID, speed))
	}
	t.overlay(&m, name)
	if m.rates == nil {
		return nil
	}
	return &m
}

// overlay gives m what the user has set for name.
func (t *Table) overlay(m *Model, name string) {
	for _, p := range t.own {
		if strings.EqualFold(p.Model, name) {
			m.rates = append(slices.Clip(m.rates), rate{From: p.From, Above: p.Above, USD: p.USD})
		}
	}
}
