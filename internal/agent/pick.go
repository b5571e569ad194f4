package agent

import (
	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// Pick takes an object apart in one pass; looking its members up one by one would scan
// megabytes of tool output again for each. Each name is followed by where its value goes: a
// *string, *bool, *int64 (as by Count), *session.Time or *gjson.Result.
func Pick(object gjson.Result, namesAndPointers ...any) {
	for key, value := range object.ForEach {
		for i := 0; i < len(namesAndPointers); i += 2 {
			if name, _ := namesAndPointers[i].(string); name == key.Str {
				assign(namesAndPointers[i+1], &value)
				break
			}
		}
	}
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
