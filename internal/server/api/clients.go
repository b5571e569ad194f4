package api

import (
	"context"
	"net/http"

	"whowaits/internal/agent/all"
	"whowaits/internal/server/wire"
)

func (a *API) registerClients() {
	var list wire.ClientList
	for _, known := range all.Known() {
		list.Clients = append(list.Clients, wire.Client{
			Name: known.Name, Label: known.Label, MCPName: known.MCP.Client, Install: known.ACP.Install,
			PermissionsCommand: known.PermissionsCommand, ResumeCaution: wire.Caution(known.ResumeCaution),
		})
	}
	route(a, http.MethodGet, "/api/clients", "listClients", "List the agents that whowaits knows",
		func(context.Context, *struct{}) (*reply[wire.ClientList], error) {
			return &reply[wire.ClientList]{list}, nil
		})
}
