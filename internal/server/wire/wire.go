// Package wire holds the JSON shapes of /api, shared by the server and its Go
// clients. Times are fractional epoch seconds, and lists are never null.
package wire

// Error is the body of every refusal.
type Error struct {
	Message string `json:"error" doc:"What went wrong, for a person"`
	Code    string `json:"code" doc:"A stable name for programs"`
	Status  int    `json:"-"`
}

func (e *Error) Error() string { return e.Message }

// GetStatus returns the HTTP status that goes with e.
func (e *Error) GetStatus() int { return e.Status }

// List converts each item. Its result is never nil.
func List[From, To any](items []From, convert func(From) To) []To {
	list := make([]To, len(items))
	for i, item := range items {
		list[i] = convert(item)
	}
	return list
}

// OrNull returns nil for a zero value, so that it is written as null.
func OrNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}
