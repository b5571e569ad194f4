// The routes that only a hosted session has.
import { agent, post, request } from "./client";
import type { Started } from "./types";

/** Long enough for the daemon to give up first, on both an agent's start and a restore. */
const START_TIMEOUT_MS = 300_000;

export const host = {
  start: (directory: string, client: string, prompt: string) =>
    post<Started>("/api/agents", { directory, client, prompt, place: "hosted" }, START_TIMEOUT_MS),

  resume: (id: string) => post<Started>(`${agent(id)}/continue`, {}, START_TIMEOUT_MS),

  prompt: (id: string, text: string) => post(`${agent(id)}/reply`, { text, queue: true }),

  unqueue: (id: string, item: string) =>
    request(`${agent(id)}/queue/${item}`, { method: "DELETE" }),

  stop: (id: string) => request(`${agent(id)}/stop`, { method: "POST" }),

  close: (id: string) => request(`${agent(id)}/close`, { method: "POST" }),
};
