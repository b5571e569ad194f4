import { agent, get, post, request } from "../api/client";
import type { components } from "../api/schema";
import type { MessagePage } from "../api/types";

type Schemas = components["schemas"];

export type Hit = Schemas["Hit"];
export type Resumption = Schemas["Resume"];
export type Transcript = Schemas["Transcript"];
export type Format = "md" | "json" | "html" | "original" | "zip";

export interface MessageQuery {
  order: "oldest" | "newest";
  /** The cursor, which is a message's id: only what follows it in that order. */
  before?: number;
  after?: number;
  from?: number;
  until?: number;
  limit?: number;
}

export const sessionApi = {
  messages: (id: string, query: MessageQuery & { inherited: boolean }) =>
    get<MessagePage>(`${agent(id)}/messages`, { ...query }),

  forks: (id: string) => get<Schemas["Forks"]>(`${agent(id)}/forks`),

  hits: (session_id: string, q: string, before?: string) =>
    get<Schemas["SearchPage"]>("/api/search", { session_id, q, before, limit: 100 }),

  resume: (id: string) => get<Resumption>(`${agent(id)}/resume`),

  transcript: (id: string) => get<Transcript>(`${agent(id)}/transcript`),

  putBack: (id: string) => post<Schemas["PutBack"]>(`${agent(id)}/put-back`, {}),

  async export(id: string, format: Format, redact: boolean): Promise<File> {
    const response = await request(`${agent(id)}/export?format=${format}&redact=${redact}`);
    const name = fileName(response.headers.get("Content-Disposition") ?? "") ?? `session.${format}`;
    // Were its address opened as a page, it would have this origin. So it is of no type that runs.
    return new File([await response.blob()], name, { type: "application/octet-stream" });
  },
};

function fileName(disposition: string): string | undefined {
  const encoded = disposition.match(/filename\*=utf-8''([^;]+)/i)?.[1];
  return encoded ? decodeURIComponent(encoded) : disposition.match(/filename="?([^";]+)/)?.[1];
}
