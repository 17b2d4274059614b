// Written by `coherence hooks install`, which also replaces it. Keep formatters away from it.
// It hands OpenCode's events to Coherence. If Coherence is absent or fails, every tool still runs.
import { spawn, spawnSync } from "node:child_process";

const COMMAND = "";
const TIMEOUT = 60_000;

export const Coherence = async ({ client, directory }) => {
  const actors = new Map();
  const started = new Set();
  const afterCompaction = new Map();
  const options = {
    cwd: directory,
    env: { ...process.env, PWD: directory },
    stdio: ["pipe", "pipe", "ignore"],
    timeout: TIMEOUT,
    killSignal: "SIGKILL",
  };

  // A subagent has a session of its own, which names its parent.
  async function actorOf(id) {
    if (!actors.has(id)) {
      const info = (await client.session.get({ path: { id } }).catch(() => null))?.data;
      const top = info?.parentID && (await actorOf(info.parentID)).session_id;
      const subagent = { session_id: top, agent_id: id, agent_type: info?.agent || "subagent" };
      actors.set(id, top ? subagent : { session_id: id });
    }
    return actors.get(id);
  }

  const payload = (hook_event_name, actor, fields) =>
    JSON.stringify({ hook_event_name, cwd: directory, ...actor, ...fields });

  function read(answer) {
    try {
      const { systemMessage: message, hookSpecificOutput } = JSON.parse(answer);
      if (message) client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
      return hookSpecificOutput ?? {};
    } catch {
      return {};
    }
  }

  async function tell(name, id, fields) {
    const input = payload(name, await actorOf(id), fields);
    const answer = new Promise((resolve, reject) => {
      const hook = spawn("/bin/sh", ["-c", COMMAND], options);
      const chunks = [];
      hook.on("error", reject).on("close", () => resolve(Buffer.concat(chunks).toString()));
      hook.stdout.on("data", (chunk) => chunks.push(chunk));
      hook.stdin.on("error", () => {}).end(input);
    });
    return read(await answer.catch(() => ""));
  }

  async function start(id, source) {
    const name = (await actorOf(id)).agent_id ? "SubagentStart" : "SessionStart";
    return (await tell(name, id, { source })).additionalContext;
  }

  const call = (input, args) => ({ tool_name: input.tool, tool_input: args, tool_use_id: input.callID });

  return {
    "chat.message": async ({ sessionID: id }, { message, parts }) => {
      const texts = [];
      if (!started.has(id)) {
        started.add(id);
        texts.push(await start(id, "startup"));
      }
      if (!(await actorOf(id)).agent_id) {
        texts.push((await tell("UserPromptSubmit", id)).additionalContext);
      }
      const text = texts.filter(Boolean).join("\n");
      // Parts are ordered by their ids.
      const part = { id: `${parts.at(-1)?.id ?? `prt_${message.id}`}c`, messageID: message.id };
      if (text) parts.push({ ...part, sessionID: id, type: "text", text, synthetic: true });
    },

    // The turn goes on after a compaction with no message to add to.
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = await afterCompaction.get(sessionID);
      if (text) system.push(text);
    },

    "tool.execute.before": async (input, { args }) => {
      const reply = await tell("PreToolUse", input.sessionID, call(input, args));
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason);
    },

    "tool.execute.after": async (input, result) => {
      const fields = { ...call(input, input.args), tool_response: result?.output };
      const text = (await tell("PostToolUse", input.sessionID, fields)).additionalContext;
      if (!text || !result) return;
      // An MCP tool's result has `content` in place of `output`.
      if (Array.isArray(result.content)) result.content.push({ type: "text", text });
      else result.output = `${result.output ?? ""}\n\n${text}`;
    },

    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (type === "session.compacted") afterCompaction.set(id, start(id, "compact"));
      if (type === "session.idle" && actors.has(id)) {
        const actor = actors.get(id);
        const input = payload(actor.agent_id ? "SubagentStop" : "Stop", actor);
        // Nothing awaits an event's handler, and a headless run ends right after this one.
        read(spawnSync("/bin/sh", ["-c", COMMAND], { ...options, input }).stdout);
      }
    },
  };
};
