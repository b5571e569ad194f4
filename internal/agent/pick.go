package agent

import (
	"iter"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// Pick takes an object apart in one pass; looking its members up one by one would scan
// megabytes of tool output again for each. Each name is followed by where its value goes: a
// *string, *bool, *int64 (as by Count), *session.Time or *gjson.Result.
func Pick(object gjson.Result, namesAndPointers ...any) {
	if object.IsObject() && pickValid(object, namesAndPointers) {
		return
	}
	for key, value := range object.ForEach { // which makes what it can of faulty JSON
		if pointer := pointerOf(key.Str, namesAndPointers); pointer != nil {
			assign(pointer, &value)
		}
	}
}

// pickValid is Pick up to the first fault that it meets. It reports whether there was none.
func pickValid(object gjson.Result, namesAndPointers []any) bool {
	text := object.Raw
	for i := skipSpace(text, 1); byteAt(text, i) == '"'; {
		afterName := LeapString(text, i)
		colon := skipSpace(text, afterName)
		if byteAt(text, colon) != ':' {
			return false
		}
		from := skipSpace(text, colon+1)
		to := leapValue(text, from)
		next := skipSpace(text, to)
		if c := byteAt(text, next); c != ',' && c != '}' {
			return false
		}
		if pointer := pointerOf(unquote(text[i:afterName]), namesAndPointers); pointer != nil {
			value := valueOf(text[from:to])
			value.Index = object.Index + from
			assign(pointer, &value)
		}
		i = skipSpace(text, next+1)
		if text[next] == '}' {
			return i == len(text)
		}
	}
	return false
}

// Items yields the items of a list, as gjson does but faster.
func Items(list gjson.Result) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		text := list.Raw
		for before := 0; byteAt(text, before) == '[' && before == 0 || byteAt(text, before) == ','; {
			from := skipSpace(text, before+1)
			to := leapValue(text, from)
			if to == notJSON || !yield(valueOf(text[from:to])) {
				return
			}
			before = skipSpace(text, to)
		}
	}
}

func pointerOf(name string, namesAndPointers []any) any {
	for i := 0; i < len(namesAndPointers); i += 2 {
		if given, _ := namesAndPointers[i].(string); given == name {
			return namesAndPointers[i+1]
		}
	}
	return nil
}

func valueOf(raw string) gjson.Result {
	if raw[0] == '"' {
		return gjson.Result{Type: gjson.String, Raw: raw, Str: unquote(raw)}
	}
	return gjson.Parse(raw)
}

func assign(pointer any, value *gjson.Result) {
	switch to := pointer.(type) {
	case *string:
		*to = value.Str
	case *bool:
		*to = value.Bool()
	case *int64:
		*to = Count(*value)
	case *session.Time:
		*to = session.ParseTime(value.Str)
	case *gjson.Result:
		*to = *value
	default:
		panic("agent.Pick cannot fill this type")
	}
}
