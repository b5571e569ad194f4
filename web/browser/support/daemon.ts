import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { expect } from "@playwright/test";
import type { LiveView, SessionPage } from "../../src/api/types";
import { binary } from "./prerequisites";

/** The real binary, in a scratch home with a cleared environment. */
export class Daemon {
  url = "";
  /** The sign-in link that it printed. */
  link = "";
  /** More for its environment, which otherwise has not even a PATH. */
  env: Record<string, string> = {};
  private readonly token = randomUUID();
  private child?: ChildProcess;

  constructor(private readonly home: string) {}

  /** Returns once all transcripts are read. A restart keeps the address. */
  async start(...flags: string[]): Promise<void> {
    const addr = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const args = [
      "serve",
      "--no-open",
      "--addr",
      addr,
      "--data",
      join(this.home, "data"),
      ...flags,
    ];
    const env = { ...this.env, HOME: this.home, WHOWAITS_TOKEN: this.token };
    const child = spawn(binary, args, { env });
    this.child = child;
    this.link = await new Promise((resolve, reject) => {
      let output = "";
      const read = (chunk: Buffer) => {
        output += chunk;
        const link = output.match(/(http:\S+#pair=\S+)\s/)?.[1];
        if (link) resolve(link);
      };
      child.stdout.on("data", read);
      child.stderr.on("data", read);
      child.on("error", reject);
      child.on("close", () => reject(new Error(`the daemon exited:\n${output}`)));
    });
    this.url = new URL(this.link).origin;
    await expect.poll(async () => (await this.live()).index.complete).toBe(true);
  }

  async stop(): Promise<void> {
    if (this.child?.kill()) await once(this.child, "exit");
  }

  /** Runs another command on the same home and data folder. */
  run(...args: string[]): void {
    execFileSync(binary, [...args, "--data", join(this.home, "data")], {
      env: { HOME: this.home },
    });
  }

  live(): Promise<LiveView> {
    return this.call("/api/live");
  }

  sessions(): Promise<SessionPage> {
    return this.call("/api/agents");
  }

  async newCode(role = "admin"): Promise<string> {
    return (await this.call<{ code: string }>("/api/pairings", { role })).code;
  }

  /** Answers an ask as another device would. */
  async answer(id: string, ask_id: string | undefined, decision: string): Promise<void> {
    await this.call(`/api/agents/${id}/answer`, { ask_id, decision });
  }

  private async call<T>(path: string, body?: object): Promise<T> {
    const response = await fetch(this.url + path, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response.json();
  }
}
