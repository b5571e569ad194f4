// Builders of API values for unit tests.
import type { Entry, Live, Message, Session } from "./types";

export function session(id: string, last_seen: number, rest: Partial<Session> = {}): Session {
  return {
    id,
    last_seen,
    pid: null,
    client: "claude",
    client_version: null,
    directory: "/src/shop",
    project: "/src/shop",
    workspace: null,
    started_at: 0,
    ended_at: null,
    connected: false,
    calls: 0,
    errors: 0,
    last_tool: null,
    title: id,
    branch: null,
    model: null,
    machine: "laptop",
    machine_id: "m",
    parent_id: null,
    forked_from: null,
    prompts: 1,
    tokens: { input: 0, output: 0, cache_read: 0, cache_write: 0 },
    source_missing: false,
    has_inherited: false,
    clock_skew: false,
    renamed: false,
    pinned: false,
    archived: false,
    group: null,
    ...rest,
  };
}

export function liveRow(id: string, rest: Partial<Live> = {}): Live {
  return {
    can: [],
    id,
    client: "claude",
    machine_id: "m",
    machine: "laptop",
    title: id,
    directory: "/src/shop",
    project: "/src/shop",
    status: "idle",
    source: "agent",
    connected: true,
    ...rest,
  };
}

export function entry(ts: number, rest: Pick<Entry, "to"> & Partial<Entry>): Entry {
  return {
    id: ts,
    ts,
    session_id: "a",
    machine: "laptop",
    client: "claude",
    title: "a",
    directory: "/src/shop",
    ...rest,
  };
}

export function message(id: number, kind: Message["kind"], call_id?: string): Message {
  return { id, kind, call_id, role: "assistant", text: "" };
}
