package store

import "context"

// Ticket names a write that may be tried many times. Those of one Run come in the order of Seq.
type Ticket struct {
	Run string
	Seq int64
}

type ticketKey struct{}

// Once returns a context under which one write to a shared database is applied only if
// it has not been before. A repeat succeeds, and does nothing.
func Once(ctx context.Context, ticket Ticket) context.Context {
	return context.WithValue(ctx, ticketKey{}, ticket)
}

// useTicket uses up the ticket of ctx, if it has one, and reports whether the write is due.
func (t *tx) useTicket(ctx context.Context) (due bool) {
	ticket, ok := ctx.Value(ticketKey{}).(Ticket)
	if !ok {
		return true
	}
	return t.scan(`
		INSERT INTO tickets (run, seq) VALUES (?, ?)
		ON CONFLICT (run) DO UPDATE SET seq = excluded.seq WHERE tickets.seq < excluded.seq RETURNING seq`,
		[]any{ticket.Run, ticket.Seq}, &ticket.Seq)
}
