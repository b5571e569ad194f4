package api

import (
	"context"

	"whowaits/internal/agent/all"
	"whowaits/internal/install/doctor"
	"whowaits/internal/server/wire"
)

func listClients(context.Context, *struct{}) (*wire.ClientList, error) {
	var list wire.ClientList
	for _, known := range all.Known() {
		list.Clients = append(list.Clients, wire.Client{
			Name: known.Name, Label: known.Label, Mark: known.Mark.Path, Color: known.Mark.Color,
			MCPName: known.MCP.Client, Install: known.ACP.Install,
			PermissionsCommand: known.PermissionsCommand, ResumeCaution: wire.Caution(known.ResumeCaution),
			AwayMode: known.Hooks != nil && known.Hooks.AwaitsReplies,
		})
	}
	return &list, nil
}

func (a *API) getSources(ctx context.Context, _ *struct{}) (*doctor.Report, error) {
	report, err := a.Doctor.Examine(ctx)
	return &report, err
}
