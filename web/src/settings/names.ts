import type { Channel, Role } from "../api/types";

export const ROLES: Record<Role, string> = {
  admin: "Admin",
  operator: "Operator",
  read_only: "Read-only",
};

export const CHANNELS: Record<Channel["name"], string> = {
  push: "Web Push",
  ntfy: "ntfy",
  webhook: "Webhook",
};
