import { bearer, dropBearer } from "./bearer";
import { refusal } from "./error";
import type { AnswerRequest, Format, MessageQuery, Role, Schemas, SessionEdit } from "./types";

const TIMEOUT_MS = 60_000;
/** Long enough for the daemon to give up first, on both an agent's start and a restore. */
const START_TIMEOUT_MS = 300_000;

type Page = { limit: number; before?: string };
type Query = Record<string, string | number | boolean | undefined>;

/** Sends a signed request. It throws on any refusal, and a 401 signs the browser out. */
export async function request(
  path: string,
  init: RequestInit & { headers?: Record<string, string> } = {},
): Promise<Response> {
  const sent = bearer.peek();
  const response = await fetch(path, {
    signal: AbortSignal.timeout(TIMEOUT_MS),
    ...init,
    cache: "no-store",
    headers: { ...init.headers, Authorization: `Bearer ${sent}` },
  });
  if (response.status === 401) dropBearer(sent);
  if (!response.ok) throw await refusal(response);
  return response;
}

function send(method: string, path: string, body: object, timeoutMs = TIMEOUT_MS) {
  return request(path, {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(timeoutMs),
  });
}

/** Sends JSON, and reads the JSON that comes back. */
async function write<T>(...args: Parameters<typeof send>): Promise<T> {
  return (await send(...args)).json();
}

/** Reads JSON. A caller that gives a signal also decides how long to wait. */
export async function get<T>(path: string, query: Query = {}, signal?: AbortSignal): Promise<T> {
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== "") params.set(name, String(value));
  }
  const search = params.toString();
  return (await request(search ? `${path}?${search}` : path, signal && { signal })).json();
}

export const agent = (id: string) => `/api/agents/${encodeURIComponent(id)}`;

const group = (id: string) => `/api/groups/${encodeURIComponent(id)}`;

const device = (id: string) => `/api/devices/${encodeURIComponent(id)}`;

/** The daemon's routes. */
export const api = {
  live: (signal?: AbortSignal) => get<Schemas["LiveView"]>("/api/live", {}, signal),
  clients: async () => (await get<{ clients: Schemas["Client"][] }>("/api/clients")).clients,
  sessions: (query: Page & Query) => get<Schemas["SessionPage"]>("/api/agents", query),
  timeline: (query: Page & Query) => get<Schemas["TimelinePage"]>("/api/timeline", query),
  gaps: (query: Query) => get<Schemas["Gaps"]>("/api/gaps", query),
  digest: (since: number, until?: number) =>
    get<Schemas["Digest"]>("/api/digest", { since: since.toFixed(3), until: until?.toFixed(3) }),
  stats: (query: Query) => get<Schemas["Stats"]>("/api/stats", query),
  search: (query: Page & Query, signal?: AbortSignal) =>
    get<Schemas["SearchPage"]>("/api/search", query, signal),
  facets: (project: string) => get<Schemas["Facets"]>("/api/search/facets", { project }),
  sources: () => get<Schemas["Report"]>("/api/sources"),

  // One session.
  session: (id: string) => get<Schemas["Session"]>(agent(id)),
  messages: (id: string, query: MessageQuery & { inherited: boolean }) =>
    get<Schemas["MessagePage"]>(`${agent(id)}/messages`, { ...query }),
  forks: (id: string) => get<Schemas["Forks"]>(`${agent(id)}/forks`),
  resumeCommand: (id: string) => get<Schemas["Resume"]>(`${agent(id)}/resume`),
  transcript: (id: string) => get<Schemas["Transcript"]>(`${agent(id)}/transcript`),
  putBack: (id: string) => write("POST", `${agent(id)}/put-back`, {}),
  export: (id: string, format: Format, redact: boolean) =>
    request(`${agent(id)}/export?format=${format}&redact=${redact}`),
  markSeen: (id: string) => request(`${agent(id)}/seen`, { method: "POST" }),
  /** `until` is in Unix seconds; 0 wakes the row. */
  snooze: (id: string, until: number) => write("POST", `${agent(id)}/snooze`, { until }),
  dismiss: (id: string) => request(`${agent(id)}/dismiss`, { method: "POST" }),
  edit: (id: string, edit: SessionEdit) => write<Schemas["Session"]>("PATCH", agent(id), edit),
  delete: (id: string) => request(agent(id), { method: "DELETE" }),

  // Answering a session, whichever way it was started.
  asks: async (id: string) => (await get<{ asks: Schemas["Ask"][] }>(`${agent(id)}/asks`)).asks,
  answer: (id: string, answer: AnswerRequest) => write("POST", `${agent(id)}/answer`, answer),
  send: (id: string, body: Schemas["ReplyRequest"]) => write("POST", `${agent(id)}/reply`, body),
  queue: async (id: string) => (await get<Schemas["Queue"]>(`${agent(id)}/queue`)).items,
  sendQueued: (id: string, item: string) =>
    request(`${agent(id)}/queue/${item}/send`, { method: "POST" }),
  acts: (id: string, page: Page & Query) => get<Schemas["ActPage"]>(`${agent(id)}/answers`, page),
  screen: (id: string) => get<Schemas["Screen"]>(`${agent(id)}/screen`),
  press: (id: string, screen_id: string, keys: string[]) =>
    write("POST", `${agent(id)}/keys`, { screen_id, keys }),
  focus: (id: string) => request(`${agent(id)}/focus`, { method: "POST" }),
  away: () => get<Schemas["Away"]>("/api/away"),
  setAway: (body: Schemas["AwayRequest"]) => write<Schemas["Away"]>("PUT", "/api/away", body),

  // Hosted sessions, and the folders that sessions may run in.
  continue: (id: string) => write("POST", `${agent(id)}/continue`, {}, START_TIMEOUT_MS),
  unqueue: (id: string, item: string) =>
    request(`${agent(id)}/queue/${item}`, { method: "DELETE" }),
  settings: (id: string) => get<Schemas["Settings"]>(`${agent(id)}/settings`),
  changeSettings: (id: string, change: Schemas["SettingsChange"]) =>
    write<Schemas["Settings"]>("PATCH", `${agent(id)}/settings`, change),
  stop: (id: string) => request(`${agent(id)}/stop`, { method: "POST" }),
  close: (id: string) => request(`${agent(id)}/close`, { method: "POST" }),
  setTrust: (path: string, trusted: boolean) =>
    write<Schemas["Workspace"]>("POST", "/api/workspaces", { path, trusted }),
  removeWorkspace: (id: string) => request(`/api/workspaces/${id}`, { method: "DELETE" }),

  // Groups.
  groups: async () => (await get<Schemas["GroupList"]>("/api/groups")).groups,
  createGroup: (directory: string, name: string) =>
    write<Schemas["Group"]>("POST", "/api/groups", { directory, name }),
  renameGroup: (id: string, name: string) => write("PATCH", group(id), { name }),
  deleteGroup: (id: string) => request(group(id), { method: "DELETE" }),

  // Devices and settings.
  me: () => get<Schemas["Device"]>("/api/me"),
  devices: async () => (await get<Schemas["DeviceList"]>("/api/devices")).devices,
  renameDevice: (id: string, name: string) =>
    write<Schemas["Device"]>("PATCH", device(id), { name }),
  revoke: (id: string) => request(device(id), { method: "DELETE" }),
  pair: (role: Role) => write<Schemas["Pairing"]>("POST", "/api/pairings", { role }),
  retention: () => get<Schemas["Keeping"]>("/api/keeping"),
  notifications: () => get<Schemas["Notifications"]>("/api/notifications"),
  subscribe: ({ endpoint, keys }: PushSubscriptionJSON) =>
    send("PUT", "/api/notifications/push", { endpoint, keys }),
  unsubscribe: () => request("/api/notifications/push", { method: "DELETE" }),
  sendTest: () => write<Schemas["NotifyTest"]>("POST", "/api/notifications/test", {}),
  mute: (directory: string, muted: boolean) =>
    send("PUT", "/api/notifications/mutes", { directory, muted }),
  notifyLog: (page: Page) => get<Schemas["NotifyLogPage"]>("/api/notifications/log", page),
};
