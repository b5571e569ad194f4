import { request } from "../api/client";
import type { Schemas } from "../api/types";

export type Choices = Schemas["StartChoices"];
export type Folder = Schemas["StartFolder"];
export type Agent = Schemas["StartAgent"];

/** Long enough for the daemon to give up first, on git and on an agent. */
const TIMEOUT_MS = 300_000;

const on = (machine: string) => `?${new URLSearchParams({ machine })}`;

export async function readChoices(machine: string): Promise<Choices> {
  return (await request(`/api/start${on(machine)}`)).json();
}

export async function start(body: Schemas["NewSessionRequest"]): Promise<Schemas["NewSession"]> {
  const response = await request("/api/agents", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  return response.json();
}

export const removeWorktree = (machine: string, id: string) =>
  request(`/api/worktrees/${id}${on(machine)}`, {
    method: "DELETE",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
