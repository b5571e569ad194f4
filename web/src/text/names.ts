import { signal } from "@preact/signals";
import type { Client, Live } from "../api/types";
import { plain } from "./plain";

/** The agents that the daemon knows. It is undefined until the daemon has been asked. */
export const clients = signal<Client[]>();

/** Names a client as its makers do. One that the daemon does not know keeps its own name. */
export function clientLabel(client: string | null): string {
  if (!client) return "Unknown client";
  if (!clients.value) return "";
  for (const { name, label, mcp_name } of clients.value) {
    if (client === name) return label;
    if (client === mcp_name) return `${label} (MCP)`;
    if (mcp_name && client.startsWith(`${mcp_name}-`)) {
      return `${label} (MCP: ${plain(client.slice(mcp_name.length + 1))})`;
    }
  }
  return plain(client);
}

/** Names the program behind a row that reports for itself, which no mark tells from others. */
export const reporterOf = (row: Live | undefined): string | undefined =>
  row?.source === "report" ? clientLabel(row.client) : undefined;

/** Writes a model's id as words, without its provider and date. An id of another shape stays as it is. */
export function modelLabel(id: string): string {
  const name = id.replace(/^.*\//, "").replace(/-\d{4}-?\d\d-?\d\d$/, "");
  if (!/^[a-z]{2}[a-z\d.]*(-[a-z\d.]+)+$/.test(name)) return plain(id);
  return name
    .replace(/-(\d)-(\d)(?=-|$)/, "-$1.$2")
    .replaceAll("-", " ")
    .replace(/(^| )[a-z]/g, (initial) => initial.toUpperCase())
    .replace(/^Gpt /, "GPT-");
}
