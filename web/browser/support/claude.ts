import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Writes the files of one Claude Code session: its transcript and, while it runs, its status. */
export class ClaudeSession {
  readonly id = randomUUID();
  /** The time given to what is written, in milliseconds; the present if undefined. */
  at?: number;
  model = "test-model";
  readonly transcript: string;
  private process?: ChildProcess;
  private lastRecord: string | null = null;

  constructor(
    private readonly home: string,
    private readonly directory: string,
  ) {
    const folder = join(home, ".claude/projects", directory.replaceAll("/", "-"));
    mkdirSync(folder, { recursive: true });
    mkdirSync(join(home, ".claude/sessions"), { recursive: true });
    this.transcript = join(folder, `${this.id}.jsonl`);
  }

  prompt(text: string): this {
    return this.record("user", { promptSource: "typed", message: { role: "user", content: text } });
  }

  /** Writes the reply that ends a turn. */
  reply(text: string): this {
    return this.assistant({ type: "text", text }, "end_turn");
  }

  /** Writes a tool call, and its result if there is one. */
  call(
    name: string,
    input: object,
    result?: { content: string; is_error?: boolean },
    toolUseResult?: object,
  ): this {
    const id = `toolu_${randomUUID()}`;
    this.assistant({ type: "tool_use", id, name, input }, "tool_use");
    if (!result) return this;
    const content = [{ type: "tool_result", tool_use_id: id, ...result }];
    return this.record("user", { message: { role: "user", content }, toolUseResult });
  }

  /** Appends a line to the transcript, whatever it holds. */
  line(text: string): this {
    appendFileSync(this.transcript, `${text}\n`);
    return this;
  }

  /** Writes the status file, for a placeholder process that lives until exit. */
  status(status: "busy" | "idle" | "waiting", waitingFor?: string): this {
    this.process ??= spawn("cat");
    const { pid } = this.process;
    const file = {
      pid,
      procStart: startTicks(pid),
      sessionId: this.id,
      cwd: this.directory,
      kind: "interactive",
      entrypoint: "cli",
      tmux: "work:@1.%3",
      status,
      waitingFor,
      statusUpdatedAt: this.at ?? Date.now(),
    };
    writeFileSync(join(this.home, `.claude/sessions/${pid}.json`), JSON.stringify(file));
    return this;
  }

  /** Copies the conversation under a new id, as --fork-session does. */
  fork(): ClaudeSession {
    const fork = new ClaudeSession(this.home, this.directory);
    fork.lastRecord = this.lastRecord;
    writeFileSync(
      fork.transcript,
      readFileSync(this.transcript, "utf8").replaceAll(this.id, fork.id),
    );
    return fork;
  }

  /** Changes the transcript in place. The returned function puts back what it had. */
  rewrite(change: (lines: string[]) => string[]): () => void {
    const text = readFileSync(this.transcript, "utf8");
    writeFileSync(this.transcript, change(text.split(/(?<=\n)/)).join(""));
    return () => writeFileSync(this.transcript, text);
  }

  exit(): void {
    this.process?.kill();
    this.process = undefined;
  }

  private assistant(block: object, stop_reason: string): this {
    const usage = { input_tokens: 100, output_tokens: 20 };
    const message = { id: `msg_${randomUUID()}`, role: "assistant", model: this.model };
    return this.record("assistant", {
      message: { ...message, content: [block], stop_reason, usage },
    });
  }

  private record(type: string, fields: object): this {
    const record = {
      type,
      uuid: randomUUID(),
      parentUuid: this.lastRecord,
      timestamp: new Date(this.at ?? Date.now()).toISOString(),
      sessionId: this.id,
      cwd: this.directory,
      gitBranch: "main",
      version: "2.1.328",
      ...fields,
    };
    this.lastRecord = record.uuid;
    return this.line(JSON.stringify(record));
  }
}

/** Field 22 of a process's stat, on systems that have one. */
function startTicks(pid: number | undefined): string | undefined {
  const path = `/proc/${pid}/stat`;
  return existsSync(path) ? readFileSync(path, "utf8").split(") ")[1]?.split(" ")[19] : undefined;
}
