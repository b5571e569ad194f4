import { get } from "../api/client";
import type { Client } from "../api/types";
import { clients } from "../text/names";

export const readClients = async () => (await get<{ clients: Client[] }>("/api/clients")).clients;

/** Learns the agents' labels. If that fails, clients go by their own names. */
export async function loadClients(): Promise<void> {
  clients.value = await readClients().catch(() => clients.peek() ?? []);
}
