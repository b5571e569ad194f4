package host

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/control/acp"
	"whowaits/internal/session"
)

// settings are the agent's models and modes, and which are in force.
type settings struct {
	offered     map[string]json.RawMessage // as ACP has them
	model, mode setting
}

// setting is a choice that the agent may offer.
type setting struct {
	session.Setting
	name     string // "model" or "mode", which is also its category among the configOptions
	configID string // empty if the agent has only the older list of its own
}

// parseSettings reads the answer to a request that opened a session.
func parseSettings(result gjson.Result) settings {
	older := func(name, current, list, id string) setting {
		s := setting{name: name}
		s.Current = result.Get(current).Str
		s.add(result.Get(list), id)
		return s
	}
	s := settings{
		offered: map[string]json.RawMessage{},
		model:   older("model", "models.currentModelId", "models.availableModels", "modelId"),
		mode:    older("mode", "modes.currentModeId", "modes.availableModes", "id"),
	}
	for _, name := range []string{"modes", "models"} {
		if value := result.Get(name); value.Exists() {
			s.offered[name] = json.RawMessage(value.Raw)
		}
	}
	s.follow(result)
	return s
}

// follow takes the configOptions of an answer or an update, if it has them.
func (s *settings) follow(message gjson.Result) {
	all := message.Get("configOptions")
	if !all.IsArray() || s.offered == nil { // what is replayed before a load's answer is in that too
		return
	}
	s.offered = maps.Clone(s.offered)
	s.offered["configOptions"] = json.RawMessage(all.Raw)
	for _, one := range []*setting{&s.model, &s.mode} {
		option := all.Get(`#(category=="` + one.name + `")`)
		if !option.Exists() {
			option = all.Get(`#(id=="` + one.name + `")`)
		}
		if option.Exists() {
			one.configID, one.Current, one.Options = option.Get("id").Str, option.Get("currentValue").Str, nil
			one.add(option.Get("options"), "value")
		}
	}
}

// add takes a list of options, or of groups of them. id is the field that names one.
func (s *setting) add(list gjson.Result, id string) {
	for _, o := range list.Array() {
		if value := o.Get(id).Str; value != "" {
			s.Options = append(s.Options, session.SettingOption{
				ID: value, Name: session.Excerpt(cmp.Or(o.Get("name").Str, value), session.TitleLength),
				Description: session.Excerpt(o.Get("description").Str, session.SummaryLength),
			})
		} else {
			s.add(o.Get("options"), id)
		}
	}
}

func (s *settings) shown() session.Settings {
	show := func(one session.Setting) *session.Setting {
		if len(one.Options) == 0 {
			return nil
		}
		return &one
	}
	return session.Settings{Model: show(s.model.Setting), Mode: show(s.mode.Setting)}
}

// find returns the id of the option that has this id or name.
func (s *setting) find(wanted, agent string) (string, error) {
	var ids []string
	for _, o := range s.Options {
		ids = append(ids, o.ID)
	}
	named := slices.IndexFunc(s.Options, func(o session.SettingOption) bool { return strings.EqualFold(o.Name, wanted) })
	switch {
	case wanted == "" || slices.Contains(ids, wanted):
		return wanted, nil
	case named >= 0:
		return ids[named], nil
	case len(ids) == 0:
		return "", session.Refuse(session.Invalid, "unknown_"+s.name, "%s offers no choice of %s", agent, s.name)
	default:
		return "", session.Refuse(session.Invalid, "unknown_"+s.name, "%s has no %s %q; choose one of %s",
			agent, s.name, session.Cut(wanted, session.TitleLength), session.Clean(strings.Join(ids, ", ")))
	}
}

// SessionSettings returns a session's model and mode, from memory.
func (h *Host) SessionSettings(id string) (shown session.Settings, err error) {
	err = h.with(id, func(s *hosted) error {
		shown = s.settings.shown()
		return nil
	})
	return shown, err
}

// Configure changes a session's model and mode, also during a turn. It changes neither unless both are on offer.
func (h *Host) Configure(ctx context.Context, id string, change session.SettingsChange) (session.Settings, error) {
	var target *hosted
	err := h.with(id, func(s *hosted) error {
		target = s
		_, noModel := s.settings.model.find(change.Model, s.child.agent)
		_, noMode := s.settings.mode.find(change.Mode, s.child.agent)
		return cmp.Or(noModel, noMode)
	})
	if err == nil {
		err = target.configure(ctx, change.Model, change.Mode)
	}
	if err != nil {
		return session.Settings{}, err
	}
	return h.SessionSettings(id)
}

// configure gives o's session the model and the mode that were asked for.
func (o *opening) configure(r Request) error {
	err := o.session.configure(o.ctx, r.Model, r.Mode)
	return cmp.Or(context.Cause(o.ctx), err)
}

// configure sets the model first, since the modes may depend on it.
func (s *hosted) configure(ctx context.Context, model, mode string) error {
	if err := s.set(ctx, &s.settings.model, model); err != nil {
		return err
	}
	return s.set(ctx, &s.settings.mode, mode)
}

// set has the agent change one of s's settings, unless wanted is empty.
func (s *hosted) set(ctx context.Context, one *setting, wanted string) error {
	h, c := s.host, s.child
	h.mu.Lock()
	value, err := one.find(wanted, c.agent)
	name, configID := one.name, one.configID
	h.mu.Unlock()
	if value == "" {
		return err
	}
	method, params := "session/set_"+name, fields{"sessionId": s.agentID, name + "Id": value}
	if configID != "" {
		method, params = "session/set_config_option", fields{"sessionId": s.agentID, "configId": configID, "value": value}
	}
	what, answered := "change its "+name, make(chan error, 1)
	c.conn.Call(method, params, func(m acp.Message) {
		if refusal := m.Refusal(); refusal != nil {
			answered <- c.refused(what, refusal)
			return
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		one.Current = value
		s.settings.follow(gjson.ParseBytes(m.Result))
		answered <- nil
	})
	ctx, cancel := context.WithTimeout(ctx, h.Settings.AgentTimeout)
	defer cancel()
	select {
	case err := <-answered:
		return err
	case <-c.exited:
		return session.Refuse(session.AgentFailed, "agent_failed", "%s ended before it could %s", c.agent, what)
	case <-ctx.Done():
		return session.Refuse(session.TimedOut, "agent_timeout", "%s did not %s in time", c.agent, what)
	}
}
