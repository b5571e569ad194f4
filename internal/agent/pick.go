package agent

import (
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

// pickValid is Pick up to the object's first fault. It reports whether there was none.
func pickValid(object gjson.Result, namesAndPointers []any) bool {
	end := skipMembers(object.Raw, 0, 0, func(name string, from, to int) {
		if pointer := pointerOf(unquote(name), namesAndPointers); pointer != nil {
			value := valueOf(object.Raw[from:to])
			value.Index = object.Index + from
			assign(pointer, &value)
		}
	})
	return skipSpace(object.Raw, end) == len(object.Raw)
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
