// The routes that answer a session, whichever way it was started.
import { agent, get, post, request } from "./client";
import type { Act, ActPage, AnswerRequest, Ask } from "./types";

export const control = {
  asks: async (id: string) => (await get<{ asks: Ask[] }>(`${agent(id)}/asks`)).asks,

  answer: (id: string, answer: AnswerRequest) => post<Act>(`${agent(id)}/answer`, answer),

  reply: (id: string, text: string) => post<Act>(`${agent(id)}/reply`, { text }),

  acts: (id: string, query: { limit: number; before?: string }) =>
    get<ActPage>(`${agent(id)}/answers`, query),

  focus: (id: string) => request(`${agent(id)}/focus`, { method: "POST" }),
};
