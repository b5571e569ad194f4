package hosttest

import (
	"encoding/json"
	"strings"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"
)

// values are the names of what each setting may be. An id is a name in lower case, and the first is the default.
var values = map[string][]string{"model": {"Script", "Other"}, "mode": {"Default", "Plan"}}

func listOf(setting, id string) (list []object) {
	for _, name := range values[setting] {
		list = append(list, object{id: strings.ToLower(name), "name": name})
	}
	return list
}

func (a *agent) current(session, setting string) string {
	value, _ := a.chosen.LoadOrStore([2]string{session, setting}, strings.ToLower(values[setting][0]))
	return value.(string)
}

// offer returns the settings of a session that has just been opened.
func (a *agent) offer() object {
	if a.configOptions {
		return a.optionsOf("")
	}
	return object{
		"modes":  object{"currentModeId": "default", "availableModes": listOf("mode", "id")},
		"models": object{"currentModelId": "script", "availableModels": listOf("model", "modelId")},
	}
}

func (a *agent) optionsOf(session string) object {
	return object{"configOptions": []object{
		{"id": "the model", "category": "model", "currentValue": a.current(session, "model"), "options": []object{{"group": "all", "options": listOf("model", "value")}}},
		{"id": "the mode", "category": "mode", "currentValue": a.current(session, "mode"), "options": listOf("mode", "value")},
	}}
}

func (a *agent) set(id json.RawMessage, method string, params gjson.Result) {
	session, setting := params.Get("sessionId").Str, strings.TrimPrefix(method, "session/set_")
	switch {
	case a.configOptions != (setting == "config_option"):
		a.refuse(id, -32601, "Method not found")
	case a.configOptions:
		a.chosen.Store([2]string{session, strings.TrimPrefix(params.Get("configId").Str, "the ")}, params.Get("value").Str)
		a.answer(id, a.optionsOf(session))
	default:
		a.chosen.Store([2]string{session, setting}, params.Get(setting+"Id").Str)
		a.answer(id, object{})
	}
}

func (t *turn) proposePlan() {
	_, answer := t.ask(object{"toolCallId": uuid.NewString(), "title": "Approve the plan", "kind": "switch_mode", "rawInput": object{"plan": "# Round at the end\n"}})
	if (<-answer).Get("result.outcome.optionId").Str != "allow" {
		return
	}
	t.chosen.Store([2]string{t.session, "mode"}, "default")
	update := object{"sessionUpdate": "current_mode_update", "currentModeId": "default"}
	if t.configOptions {
		update = t.optionsOf(t.session)
		update["sessionUpdate"] = "config_option_update"
	}
	t.tell(update)
}
