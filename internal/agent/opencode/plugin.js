// Written by whowaits setup. "whowaits setup opencode --remove" deletes it.
//
// It passes OpenCode's status events to one whowaits process, and the user's answers
// from that process to OpenCode. OpenCode never waits for it. Version 1 calls "server",
// at the end of this file, and version 2 calls "setup".
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const [program, ...args] = ["whowaits", "hook", "opencode"];
const wanted = /^(session\.(created|updated|deleted|status|error)|permission\.(asked|replied)|question\.\w+)$/;
const wanted2 = /^(session\.(deleted|execution\.\w+)|permission\.(asked|replied)|form\.\w+)$/;
const restartAfterMs = 5000;
const maxUnreadBytes = 8 << 20;
const maxRemembered = 256;

// The open asks by OpenCode's id, and the input of each call that is under way.
const asks = new Map();
const calls = new Map();
// In version 2: the folder of each session, and the events that have been passed on.
const folders = new Map();
const heard = new Map();

let child;
let startedAt = 0;

function start() {
  startedAt = Date.now();
  // A private server of version 2 speaks for the terminal or the ACP agent that started it.
  const env = {
    ...process.env,
    OPENCODE_OWNER_PID: `${process.argv.includes("--stdio") ? process.ppid : process.pid}`,
  };
  const started = spawn(program, args, { env, stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
  const forget = () => {
    if (child === started) child = undefined;
  };
  started.on("error", forget).on("exit", forget);
  started.stdin.on("error", forget);
  started.stdout.on("error", forget);
  createInterface({ input: started.stdout }).on("line", (line) => answer(line).catch(() => {}));
  started.unref();
  started.stdout.unref?.();
  started.stdin.unref?.();
  child = started;
}

function send(message) {
  try {
    if (!child && Date.now() - startedAt > restartAfterMs) start();
    if (child && child.stdin.writableLength < maxUnreadBytes) child.stdin.write(`${JSON.stringify(message)}\n`);
  } catch {
    // OpenCode goes on without us.
  }
}

function remember(map, key, value) {
  if (map.size >= maxRemembered) map.delete(map.keys().next().value);
  map.set(key, value);
}

function forgetAsks(sessionID) {
  for (const [id, ask] of asks) if (ask.sessionID === sessionID) asks.delete(id);
}

// answer applies a reply unless the terminal was first, and says which it was.
async function answer(line) {
  const { ask, reply } = JSON.parse(line);
  let ok = false;
  try {
    ok = (await asks.get(reply.request)?.give(reply)) === true;
  } finally {
    send({ receipt: ask, ok });
  }
}

function follow({ type, properties }, client) {
  const give = async ({ url, body }) => {
    // The client has no method for a question's answer or a refusal's reason.
    const result = await client._client.post({ url, body, headers: { "Content-Type": "application/json" } });
    return result?.data;
  };
  if (type.endsWith(".asked")) asks.set(properties.id, { give, sessionID: properties.sessionID });
  else if (properties.requestID) asks.delete(properties.requestID);
  else if (properties.status?.type === "idle") forgetAsks(properties.sessionID);
}

async function server({ client, directory }) {
  send({ type: "loaded" });
  return {
    event: async ({ event }) => {
      if (!wanted.test(event.type) || !event.properties) return;
      follow(event, client);
      const { sessionID, tool } = event.properties;
      send({ ...event, directory, call: calls.get(`${sessionID} ${tool?.callID}`) });
    },
    // A call that fails or is refused has no "after".
    "tool.execute.before": async ({ sessionID, callID }, call) => remember(calls, `${sessionID} ${callID}`, call),
    "tool.execute.after": async ({ sessionID, callID }) => {
      calls.delete(`${sessionID} ${callID}`);
    },
  };
}

// describe says whose subagent a session is, before anything else is said of it.
async function describe(ctx, sessionID, depth = 0) {
  if (folders.has(sessionID) || depth > 16) return;
  const info = await ctx.session.get({ sessionID }).catch(() => undefined);
  if (!info) return;
  remember(folders, sessionID, info.location?.directory);
  if (!info.parentID) return;
  await describe(ctx, info.parentID, depth + 1);
  send({ type: "session.created", data: { sessionID, parentID: info.parentID } });
}

async function follow2(ctx, { type, data, location }) {
  const sessionID = data.sessionID ?? data.form?.sessionID;
  await describe(ctx, sessionID);
  if (type === "permission.asked") {
    const give = ({ body }) => ctx.permission.reply({ sessionID, requestID: data.id, ...body }).then(() => true);
    asks.set(data.id, { give, sessionID });
  } else if (data.requestID) asks.delete(data.requestID);
  else if (type.startsWith("session.")) forgetAsks(sessionID);
  const directory = folders.get(sessionID) ?? location?.directory;
  send({ type, data, directory, call: calls.get(`${sessionID} ${data.source?.id}`) });
}

let queue = Promise.resolve();

// Version 2 sets a plugin up once for each folder, and tells each of all that happens.
async function listen(ctx, signal) {
  for await (const event of ctx.event.subscribe({ signal })) {
    const { id, type, data, location } = event;
    if (signal.aborted) return;
    if (!data || heard.has(id) || (location && location.directory !== ctx.location.directory)) continue;
    if (type === "session.tool.called") remember(calls, `${data.sessionID} ${data.id}`, { args: data.input });
    if (!wanted2.test(type)) continue;
    remember(heard, id, true);
    queue = queue.then(() => follow2(ctx, event)).catch(() => {});
  }
}

function setup(ctx) {
  // Version 1 calls this too, with no events. whowaits follows the shared service by itself.
  if (!ctx?.event || process.argv.includes("--service")) return;
  send({ type: "loaded" });
  const stop = new AbortController();
  listen(ctx, stop.signal).catch(() => {});
  return () => stop.abort();
}

export default { id: "whowaits", server, setup };
