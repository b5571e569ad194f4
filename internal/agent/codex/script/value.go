package script

import (
	"strconv"
	"strings"
)

// evaluator works out the expressions that are made of literals and constants alone. Values
// are those of encoding/json, and nil stands for one that only running the script would give.
type evaluator struct {
	tokens    []token
	constants map[string]constant
	// budget is how many more bytes values may take. A few constants, each the sum
	// of the one before and itself, would otherwise fill the memory.
	budget int
	depth  int
}

type constant struct {
	value any
	cost  int
}

func (e *evaluator) at(i int) token {
	if i < 0 || i >= len(e.tokens) {
		return token{}
	}
	return e.tokens[i]
}

// whole returns the value of the expression that fills the tokens from i up to end.
func (e *evaluator) whole(i, end int) any {
	if value, next := e.sum(i); next == end {
		return value
	}
	return nil
}

// sum reads terms with + between them, and returns where they end.
func (e *evaluator) sum(i int) (value any, next int) {
	value, next = e.term(i)
	if first, ok := value.(string); ok && e.at(next).is("+") {
		parts := []any{first}
		for value != nil && e.at(next).is("+") {
			value, next = e.term(next + 1)
			parts = append(parts, value)
		}
		return e.join(parts, ""), next
	}
	return value, next
}

func (e *evaluator) join(values []any, separator string) any {
	if !e.spend(len(values) * len(separator)) {
		return nil
	}
	parts := make([]string, len(values))
	for i, value := range values {
		switch v := value.(type) {
		case string:
			parts[i] = v
		case float64:
			parts[i] = strconv.FormatFloat(v, 'f', -1, 64)
		default:
			return nil
		}
	}
	return strings.Join(parts, separator)
}

func (e *evaluator) spend(bytes int) bool {
	e.budget -= bytes
	return e.budget >= 0
}

func (e *evaluator) term(i int) (value any, next int) {
	const deepest = 32
	t := e.at(i)
	if e.depth == deepest || !e.spend(len(t.text)+1) {
		return nil, i
	}
	e.depth++
	defer func() { e.depth-- }()
	switch {
	case t.kind == text:
		value, next = t.text, i+1
	case t.kind == word:
		value, next = e.named(t.text), i+1
	case t.is("("):
		value, next = e.whole(i+1, t.end), t.end+1
	case t.is("["):
		value, next = e.list(i), t.end+1
	case t.is("{"):
		value, next = e.object(i), t.end+1
	default:
		return nil, i
	}
	for value != nil && e.at(next).is(".") {
		value, next = e.member(value, next+1)
	}
	return value, next
}

// member reads what follows a dot: an object's member, or a list's join.
func (e *evaluator) member(of any, i int) (value any, next int) {
	switch v := of.(type) {
	case map[string]any:
		return v[e.at(i).text], i + 1
	case []any:
		if open := e.at(i + 1); e.at(i).is("join") && open.is("(") {
			if separator, ok := e.whole(i+2, open.end).(string); ok {
				return e.join(v, separator), open.end + 1
			}
		}
	}
	return nil, i
}

func (e *evaluator) named(name string) any {
	if name == "true" || name == "false" {
		return name == "true"
	}
	if name[0] >= '0' && name[0] <= '9' {
		if n, err := strconv.ParseFloat(strings.ReplaceAll(name, "_", ""), 64); err == nil {
			return n
		}
	}
	if c := e.constants[name]; e.spend(c.cost) {
		return c.value
	}
	return nil
}

// elements yields where each of the elements in the brackets at i begins and ends.
func (e *evaluator) elements(i int) func(yield func(from, to int) bool) {
	return func(yield func(from, to int) bool) {
		for from, end := i+1, e.at(i).end; from < end; {
			to := from
			for to < end && !e.at(to).is(",") && e.spend(1) {
				to = max(to, e.at(to).end) + 1
			}
			if e.budget < 0 || !yield(from, to) {
				return
			}
			from = to + 1
		}
	}
}

func (e *evaluator) list(i int) any {
	list := []any{}
	for from, to := range e.elements(i) {
		if e.at(from).is(".") { // a spread, of any length
			return nil
		}
		list = append(list, e.whole(from, to))
	}
	return list
}

// object leaves out the members whose values are not known.
func (e *evaluator) object(i int) any {
	object := map[string]any{}
	for from, to := range e.elements(i) {
		var value any
		name := e.at(from)
		if to == from+1 {
			value = e.whole(from, to)
		} else if e.at(from + 1).is(":") {
			value = e.whole(from+2, to)
		}
		if value != nil && e.spend(len(name.text)) {
			object[name.text] = value
		}
	}
	return object
}
