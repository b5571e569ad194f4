package control

import (
	"context"

	"whowaits/internal/auth"
	"whowaits/internal/control/window"
	"whowaits/internal/session"
)

// StartChoicesOn returns what a session can be started with on a machine, which is named as for StartOn.
func (c *Controller) StartChoicesOn(ctx context.Context, by auth.Device, machine string) (session.StartChoices, error) {
	return callOn[session.StartChoices](ctx, c, by, machine, listingChoices, nil)
}

func (c *Controller) startChoices(ctx context.Context, _ auth.Device, _ string, _ struct{}) (session.StartChoices, error) {
	choices := session.StartChoices{
		Folders: []session.StartFolder{}, Hosted: c.hostedChoices(), Tmux: c.tmuxChoices(ctx), Windows: []session.StartedWindow{},
	}
	for _, w := range c.Starter.Workspaces.All() {
		folder := session.StartFolder{ID: w.ID, Path: w.Dir, Trusted: w.Trusted, Usable: w.Usable() == nil, Removable: w.Removable}
		if w.Worktree != nil {
			folder.WorktreeOf, folder.Branch = w.Worktree.Of, w.Worktree.Branch
		}
		choices.Folders = append(choices.Folders, folder)
	}
	for _, w := range c.Starter.Windows.All() {
		id, _ := w.ID()
		choices.Windows = append(choices.Windows, session.StartedWindow{SessionID: id, Client: w.Client, Directory: w.Directory, Attach: w.Attach()})
	}
	return choices, nil
}

func (c *Controller) hostedChoices() session.StartPlace {
	optionsOf := func(s *session.Setting) []session.SettingOption {
		if s == nil {
			return nil
		}
		return s.Options
	}
	place := session.StartPlace{Agents: []session.StartAgent{}}
	for _, a := range c.Host.Choices() {
		place.Agents = append(place.Agents, session.StartAgent{
			Name: a.Name, Label: a.Label, Installed: a.Installed, Install: a.Install, Default: a.Default,
			Models: optionsOf(a.Offers.Model), Modes: optionsOf(a.Offers.Mode), AnyModel: true, AnyMode: a.Offers.Mode == nil,
		})
	}
	return place
}

func (c *Controller) tmuxChoices(ctx context.Context) session.StartPlace {
	place := session.StartPlace{Agents: []session.StartAgent{}}
	if err := window.Unavailable(); err != nil {
		place.Unavailable = err.Error()
		return place
	}
	programs := c.programs(ctx, "")
	for i, p := range programs {
		a := session.StartAgent{
			Name: p.Name, Label: p.Label, Installed: p.Path != "", Install: p.Install, Default: i == c.defaultProgram(programs), AnyModel: !p.FixedModel,
		}
		for _, model := range p.Models {
			a.Models = append(a.Models, session.SettingOption{ID: model, Name: model})
		}
		for _, mode := range p.Modes {
			a.Modes = append(a.Modes, session.SettingOption{ID: mode.ID, Name: mode.Label})
		}
		place.Agents = append(place.Agents, a)
	}
	return place
}
