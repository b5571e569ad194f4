package session

// Pressed is the Decision of an Act that pressed keys in a session's pane.
const Pressed Decision = "keys"

// maxKeys is how many keys one request may press.
const maxKeys = 16

// The keys that a user may press, by their names in the API. A digit decides, too.
var (
	movingKeys   = map[string]Key{"up": Up, "down": Down, "left": Left, "right": Right, "tab": Tab, "space": Space}
	decidingKeys = map[string]Key{"enter": Enter, "esc": Escape}
)

// ParseKeys returns the keys that a user has named. One that may close a dialog has to
// be the last, since a key after it would reach a screen that nobody has seen.
func ParseKeys(names []string) ([]Key, error) {
	if len(names) == 0 || len(names) > maxKeys {
		return nil, Refuse(Invalid, "invalid_keys", "name 1 to %d keys", maxKeys)
	}
	var keys []Key
	for i, name := range names {
		key, decides := decidingKeys[name]
		if len(name) == 1 && name >= "0" && name <= "9" {
			key, decides = Key(name), true
		}
		switch {
		case decides && i < len(names)-1:
			return nil, Refuse(Invalid, "invalid_keys", "%s may close the dialog, so it has to be the last key", name)
		case decides:
			keys = append(keys, key)
		case movingKeys[name] != "":
			keys = append(keys, movingKeys[name])
		default:
			return nil, Refuse(Invalid, "invalid_keys", "%q is none of up, down, left, right, tab, space, enter, esc and 0 to 9", Cut(name, 20))
		}
	}
	return keys, nil
}
