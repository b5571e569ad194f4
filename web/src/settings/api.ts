import { get, post, request } from "../api/client";
import type { components } from "../api/schema";

type Schemas = components["schemas"];

export type Channel = Schemas["NotifyChannel"];
export type Device = Schemas["Device"];
export type Hiding = Schemas["Hiding"];
export type Retention = Schemas["Keeping"];
export type LogEntry = Schemas["NotifyLogEntry"];
export type LogPage = Schemas["NotifyLogPage"];
export type Notifications = Schemas["Notifications"];
export type Pairing = Schemas["Pairing"];
export type Role = Device["role"];
export type TestResult = Schemas["NotifyResult"];

const put = (path: string, body: object) =>
  request(path, {
    method: "PUT",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

export const settingsApi = {
  me: () => get<Device>("/api/me"),

  devices: async () => (await get<Schemas["DeviceList"]>("/api/devices")).devices,

  revoke: (id: string) => request(`/api/devices/${encodeURIComponent(id)}`, { method: "DELETE" }),

  pair: (role: Role) => post<Pairing>("/api/pairings", { role }),

  retention: () => get<Retention>("/api/keeping"),

  notifications: () => get<Notifications>("/api/notifications"),

  subscribe: ({ endpoint, keys }: PushSubscriptionJSON) =>
    put("/api/notifications/push", { endpoint, keys }),

  unsubscribe: () => request("/api/notifications/push", { method: "DELETE" }),

  test: async () => (await post<Schemas["NotifyTest"]>("/api/notifications/test", {})).results,

  mute: (directory: string, muted: boolean) =>
    put("/api/notifications/mutes", { directory, muted }),

  log: (query: { limit: number; before?: string }) => get<LogPage>("/api/notifications/log", query),
};
