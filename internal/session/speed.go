package session

import "strings"

// AtSpeed returns the Model of a Usage, given the speed or service tier that its
// request ran at. One with prices of its own is named, as in "gpt-5.5 (fast)".
func AtSpeed(model, speed string) string {
	switch speed {
	case "fast", "priority":
		return model + " (fast)"
	case "flex":
		return model + " (flex)"
	}
	return model
}

// CutSpeed takes apart what AtSpeed returned. The standard speed is "".
func CutSpeed(name string) (model, speed string) {
	for _, speed := range []string{"fast", "flex"} {
		if model, found := strings.CutSuffix(name, " ("+speed+")"); found {
			return model, speed
		}
	}
	return name, ""
}
