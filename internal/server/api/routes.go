package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"whowaits/internal/auth"
)

// registerRoutes adds every route. Any device may read, and an operator may write, unless a route is for an admin.
func (a *API) registerRoutes() {
	all := access{api: a.huma}
	adminTo := func(what string) access { return access{a.huma, what} }

	route(all, "GET /api/live", "getLive", "Read who is waiting, from memory", a.getLive)
	a.registerEvents()
	route(all, "GET /api/timeline", "listTimeline", "Page through every stored change of status, newest first", a.listTimeline)
	route(all, "GET /api/gaps", "listGaps", "List the stretches in which nobody watched, and the spans that reach into them", a.listGaps)
	route(all, "GET /api/digest", "getDigest", "Read who waits, and who finished, failed or vanished since a time", a.getDigest)
	route(all, "GET /api/sources", "getSources", "Check each agent's sources", a.getSources)
	route(all, "GET /api/clients", "listClients", "List the agents that whowaits knows", listClients)

	route(all, "GET /api/agents", "listSessions", "Page through the sessions, most recent first", a.listSessions)
	route(all, "GET /api/agents/{id}", "getSession", "Read one session", a.getSession)
	action(all, "POST /api/agents/{id}/seen", "markSeen", "Mark a session's result as looked at", a.markSeen)
	action(all, "POST /api/agents/{id}/snooze", "snooze", "Set a row aside until a time, or until it has a new status or ask", a.snooze)
	action(all, "POST /api/agents/{id}/dismiss", "dismiss", "Take a row that may be stale out of the live view, until its session speaks again", a.dismiss)
	route(all, "GET /api/agents/{id}/messages", "listMessages", "Page through a conversation", a.listMessages)
	route(all, "GET /api/agents/{id}/calls", "listCalls", "Page through a session's tool calls, latest first", a.listCalls)
	route(all, "GET /api/agents/{id}/changes", "getChanges", "List the files that a session changed, or read the diff of one", a.getChanges)
	route(all, "GET /api/agents/{id}/forks", "listForks", "List the sessions that were forked from a session", a.listForks)
	route(all, "GET /api/search", "search", "Find words in any conversation", a.search)
	route(all, "GET /api/search/facets", "listFacets", "List the projects and branches to filter by", a.listFacets)
	register(all, "GET /api/usage", "getUsage", "Sum up tokens and cost by period, project, model or session; by default of all time", a.getUsage)
	route(all, "GET /api/stats", "getStats", "Sum up time, waits, tokens and failures; by default of the last 30 days", a.getStats)
	route(all, "GET /api/limits", "getLimits", "Get today's cost, and each agent's usage windows as it last told them", a.getLimits)
	register(all, "GET /api/agents/{id}/export", "exportSession", "Download a session as Markdown, JSON, one HTML file or the agent's own files", a.exportSession)
	route(all, "GET /api/agents/{id}/resume", "getResume", "Get the command that resumes a session, or 409 not_resumable", a.getResume)
	route(all, "GET /api/agents/{id}/transcript", "getTranscript", "Tell whether a session's agent still has its transcript", a.getTranscript)
	route(all, "POST /api/agents/{id}/put-back", "putBack", "Put a deleted transcript back in its agent's folder", a.putBack)

	route(all, "PATCH /api/agents/{id}", "editSession", "Rename, pin, group or archive a session", a.editSession)
	action(all, "DELETE /api/agents/{id}", "deleteSession", "Delete our copy of a session for good; the agent's file stays", a.deleteSession)
	route(all, "GET /api/groups", "listGroups", "List the groups of every folder", a.listGroups)
	route(all, "POST /api/groups", "createGroup", "Create a group in a folder", a.createGroup)
	route(all, "PATCH /api/groups/{id}", "editGroup", "Rename or recolour a group", a.editGroup)
	action(all, "DELETE /api/groups/{id}", "deleteGroup", "Delete a group; its sessions stay", a.deleteGroup)
	route(all, "GET /api/keeping", "getKeeping", "Read the retention period, the excluded folders and how much they hide", a.getRetention)
	route(adminTo("list the hidden sessions"), "GET /api/keeping/hidden", "listHidden", "List the sessions that the settings hide; for an admin", a.listHidden)
	route(adminTo("destroy the hidden sessions"), "DELETE /api/keeping/hidden", "pruneHidden", "Destroy the hidden sessions now; for an admin", a.pruneHidden)
	route(adminTo("reindex"), "POST /api/reindex", "reindex", "Read sessions again from their originals, in the background; for an admin", a.reindex)

	route(all, "GET /api/agents/{id}/asks", "listAsks", "Read a session's open asks in full", a.listAsks)
	route(all, "POST /api/agents/{id}/answer", "answer", "Answer one ask; 409 stale_ask if it is no longer open", a.answer)
	route(all, "POST /api/agents/{id}/reply", "reply", "Send text; 409 dialog_open while the session waits for an answer", a.sendReply)
	route(all, "GET /api/agents/{id}/answers", "listAnswers", "Page through who answered or replied what", a.listActs)
	route(all, "GET /api/away", "getAway", "Read this machine's away mode", a.getAway)
	route(all, "PUT /api/away", "setAway", "Have finished turns outside tmux and Herdr wait for a reply, or no longer, on every machine", a.setAway)
	route(all, "GET /api/agents/{id}/screen", "getScreen", "Read the text of the session's tmux or Herdr pane; for an operator", a.getScreen)
	route(all, "POST /api/agents/{id}/keys", "pressKeys", "Press keys in that pane; 409 stale_screen if it no longer shows that screen", a.pressKeys)
	action(all, "POST /api/agents/{id}/focus", "focus", "Bring the session's tmux or Herdr pane to the front", a.focus)
	route(all, "POST /api/agents", "startSession", "Start a session, in tmux or hosted", a.newSession)
	route(all, "GET /api/start", "getStartChoices", "List the folders, agents, models and modes that a machine can start a session with", a.getStartChoices)
	action(all, "DELETE /api/worktrees/{id}", "removeWorktree", "Delete a worktree that whowaits made; 409 if work would be lost, or a session runs there", a.removeWorktree)
	route(all, "POST /api/agents/{id}/continue", "continueSession", "Host a stored session again, in its folder", a.continueSession)
	register(all, "POST /api/agents/{id}/stop", "stopTurn", "End the running turn, and keep the session", a.endTurn)
	action(all, "POST /api/agents/{id}/close", "closeSession", "End a session that whowaits started", a.close)
	route(all, "GET /api/agents/{id}/queue", "listQueue", "List the prompts that are stored for a session", a.listQueue)
	route(all, "POST /api/agents/{id}/queue/{item}/send", "sendQueued", "Send a held prompt, now or when the turn ends", a.sendItem)
	action(all, "DELETE /api/agents/{id}/queue/{item}", "removeQueued", "Discard a queued prompt. That of a hosted session is cancelled, if it has not ended", a.removeItem)
	route(all, "GET /api/agents/{id}/settings", "getSettings", "Read a hosted session's model and mode, and those on offer; for an operator", a.getSettings)
	route(all, "PATCH /api/agents/{id}/settings", "changeSettings", "Change a hosted session's model or mode", a.changeSettings)
	register(all, "GET /api/agents/{id}/turns", "streamTurns", "Follow a hosted session's turns, as messages", a.streamTurns)
	route(all, "GET /api/workspaces", "listWorkspaces", "List the folders and agents that a session can be started with", a.listWorkspaces)
	route(adminTo("trust a folder"), "POST /api/workspaces", "setWorkspace", "Add a workspace or change its trust, which ends its hosted sessions (admin only)", a.setWorkspace)
	action(adminTo("remove a workspace"), "DELETE /api/workspaces/{id}", "removeWorkspace", "Forget a workspace that was added (admin only)", a.removeWorkspace)

	route(all, "GET /api/notifications", "getNotifications", "Read the channels, their state and the muted projects", a.getNotifications)
	action(all, "PUT /api/notifications/push", "subscribePush", "Send Web Push to the calling device, in place of its earlier subscription", a.subscribePush)
	action(all, "DELETE /api/notifications/push", "unsubscribePush", "Send no more Web Push to the calling device", a.unsubscribePush)
	route(all, "POST /api/notifications/test", "testNotifications", "Send a test to every target, and wait for each result", a.testNotifications)
	action(all, "PUT /api/notifications/mutes", "setMute", "Mute or unmute a project", a.setMute)
	route(all, "GET /api/notifications/log", "listNotifications", "Page through why each notification was or was not sent", a.listNotifications)

	route(all, "GET /api/me", "getMe", "Tell which device is calling", a.getMe)
	route(adminTo("list devices"), "GET /api/devices", "listDevices", "List the paired devices (admin only)", a.listDevices)
	route(adminTo("rename devices"), "PATCH /api/devices/{id}", "renameDevice", "Rename a device (admin only)", a.renameDevice)
	action(adminTo("revoke devices"), "DELETE /api/devices/{id}", "revokeDevice", "Revoke a device, and end its streams (admin only)", a.revokeDevice)
	route(adminTo("pair devices"), "POST /api/pairings", "createPairing", "Make a single-use sign-in code (admin only)", a.createPairing)

	describeExport(a.huma.OpenAPI())
	describeUsage(a.huma.OpenAPI())
	describeStop(a.huma.OpenAPI())
	describeTurns(a.huma.OpenAPI())
	describePush(a.huma.OpenAPI())
}

// access says who may call a route.
type access struct {
	api     huma.API
	adminTo string // unless empty, what only an admin may do
}

// register adds a handler whose errors go through statusOf.
func register[In, Out any](who access, pattern, id, summary string, handle func(context.Context, *In) (*Out, error)) {
	method, path, _ := strings.Cut(pattern, " ")
	huma.Register(who.api, huma.Operation{Method: method, Path: path, OperationID: id, Summary: summary},
		func(ctx context.Context, in *In) (*Out, error) {
			if who.adminTo != "" && !deviceOf(ctx).Role.Allows(auth.Admin) {
				return nil, newError(http.StatusForbidden, "admin_only", "only an admin may "+who.adminTo)
			}
			out, err := handle(ctx, in)
			return out, statusOf(ctx, err)
		})
}

// route registers a handler that returns a JSON body.
func route[In, Body any](who access, pattern, id, summary string, handle func(context.Context, *In) (*Body, error)) {
	type reply struct{ Body Body }
	register(who, pattern, id, summary, func(ctx context.Context, in *In) (*reply, error) {
		body, err := handle(ctx, in)
		if err != nil {
			return nil, err
		}
		return &reply{*body}, nil
	})
}

// action registers a handler whose answer has no body.
func action[In any](who access, pattern, id, summary string, handle func(context.Context, *In) error) {
	register(who, pattern, id, summary, func(ctx context.Context, in *In) (*struct{}, error) { return &struct{}{}, handle(ctx, in) })
}
