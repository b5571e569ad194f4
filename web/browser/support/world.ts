import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, expect, type Page } from "@playwright/test";
import { ClaudeSession } from "./claude";
import { Daemon } from "./daemon";

export const minutesAgo = (minutes: number) => Date.now() - minutes * 60_000;

/** A scratch home, the agents' files in it and a daemon that reads them. */
export class World {
  readonly home = mkdtempSync(join(tmpdir(), "whowaits-browser-"));
  readonly daemon = new Daemon(this.home);
  private readonly sessions: ClaudeSession[] = [];

  constructor(private readonly page: Page) {}

  /** Begins a session with a prompt, which is also its title. */
  claude(prompt: string, options: { at?: number; directory?: string } = {}): ClaudeSession {
    const session = new ClaudeSession(this.home, options.directory ?? "/src/shop");
    this.sessions.push(session);
    session.at = options.at;
    return session.prompt(prompt);
  }

  /** Writes an ended Codex session with one prompt. */
  codex(prompt: string): void {
    const id = randomUUID();
    const timestamp = new Date(minutesAgo(30)).toISOString();
    const item = { type: "UserMessage", id: "item-1", content: [{ type: "text", text: prompt }] };
    const records = [
      { timestamp, type: "session_meta", payload: { id, timestamp, cwd: "/src/billing" } },
      { timestamp, type: "event_msg", payload: { type: "item_completed", thread_id: id, item } },
    ];
    const folder = join(this.home, ".codex/sessions/2026/01/01");
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(folder, `rollout-2026-01-01T00-00-00-${id}.jsonl`),
      records.map((record) => `${JSON.stringify(record)}\n`).join(""),
    );
  }

  /** Makes a project's folder, and gives its path as the daemon will. */
  folder(name: string): string {
    mkdirSync(join(this.home, name));
    return realpathSync(join(this.home, name));
  }

  /** Makes the views that are opened from now on poll every 0.5 s, not every 5 s. */
  async hurryPolls(): Promise<void> {
    await this.page.addInitScript(() => {
      const usual = window.setInterval;
      const hurried = (task: () => void, ms: number) => usual(task, ms === 5000 ? 500 : ms);
      Object.assign(window, { setInterval: hurried });
    });
  }

  /** Starts the daemon and opens a view, signed in. */
  async open(path = "/", ...flags: string[]): Promise<void> {
    await this.daemon.start(...flags);
    await this.page.goto(this.daemon.url + path + new URL(this.daemon.link).hash);
    await expect(this.page.getByRole("navigation", { name: "Views" })).toBeVisible();
  }

  async close(): Promise<void> {
    for (const session of this.sessions) session.exit();
    await this.daemon.stop();
    rmSync(this.home, { recursive: true, force: true });
  }
}

export const test = base.extend<{ world: World }>({
  // Every test also holds that the page threw nothing and stayed within its security policy.
  world: async ({ page }, use) => {
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) problems.push(message.text());
    });
    const world = new World(page);
    await use(world);
    await world.close();
    expect(problems).toEqual([]);
  },
});

export const section = (page: Page, name: string) =>
  page.getByRole("region", { name, exact: true });

export const titlesIn = (page: Page, name: string) => section(page, name).getByRole("link");
