package api

import (
	"context"

	"whowaits/internal/history/cost"
	"whowaits/internal/history/store"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// costOf returns a cost as the API gives it.
func costOf(sum cost.Sum) wire.Cost {
	return wire.Cost{CostUSD: sum.USD(), UnpricedTokens: sum.Unpriced}
}

// family sums s and its subagents. It returns nil if there are none.
func (a *API) family(ctx context.Context, s *session.Session) (*wire.Family, error) {
	below, count, err := a.Store.UsedBySubagents(ctx, a.Prices, s.ID)
	if err != nil || count == 0 {
		return nil, err
	}
	all := below.Plus(store.Used{Tokens: s.Tokens, Cost: store.CostOf(a.Prices, s.Spending)})
	return &wire.Family{Subagents: count, Tokens: wire.Tokens(all.Tokens), Cost: costOf(all.Cost)}, nil
}
