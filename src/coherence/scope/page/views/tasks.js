// Assign a task, watch its steps beside the map, and read its report.

import { tell } from "../actions.js";
import { act, ask, start } from "../data.js";
import { h } from "../dom.js";
import * as camera from "../map/camera.js";
import { canvas } from "../map/canvas.js";
import { indexed } from "../map/scene.js";
import { lighting } from "../map/selection.js";
import { badge, empty, prose, time } from "../pieces.js";
import { go, link, place, redraw } from "../place.js";

const MARKS = { running: "", done: "done", killed: "skipped" };
const LINES = { "+": "added", "-": "removed", "@": "quiet" };
const pending = { action: "", error: "", errorOf: "" };

export function query() {
  return { task: place.query.task };
}

export function render({ agents, tasks, chosen }) {
  return [
    h(
      "div.side",
      form(agents),
      tasks.length > 0 &&
        h(
          "nav.card",
          { "aria-label": "Tasks" },
          tasks.map((task) => entry(task, task.id === chosen?.id)),
        ),
    ),
    h(
      "div.chosen",
      chosen ? whole(chosen) : empty("No task yet", "Its steps and its report will be here."),
    ),
  ];
}

async function send(action, fields) {
  Object.assign(pending, { action, errorOf: "" });
  redraw();
  const { data, error } = await act("tasks", action, fields);
  Object.assign(pending, { action: "", error, errorOf: error ? action : "" });
  if (data) tell(data.receipt);
  redraw();
  return Boolean(data);
}

function refusal(...actions) {
  return actions.includes(pending.errorOf) && h("p.notice", { role: "alert" }, prose(pending.error));
}

function form(agents) {
  if (!start.actions.includes("tasks/assign")) {
    return h("p.card", prose("To assign tasks here, run `coherence start` at a terminal."));
  }
  if (!agents.length) {
    return h("p.card", "No agent is installed: Claude Code, Codex, Gemini CLI, OpenCode or Aider.");
  }
  const onsubmit = async (event) => {
    event.preventDefault();
    const node = event.target;
    if (!(await send("assign", Object.fromEntries(new FormData(node))))) return;
    node.querySelectorAll("textarea").forEach((field) => (field.value = ""));
    go(link("tasks"));
  };
  const choice = (name, label, names) =>
    h(
      "label",
      h("span", label),
      h(
        "select",
        { name, "aria-label": label },
        names.map((each) => h("option", { key: each }, each)),
      ),
    );
  const text = (name, label, placeholder, props = { rows: 2 }) =>
    h("label", h("span", label), h("textarea", { name, placeholder, ...props }));
  return h(
    "form.card",
    { onsubmit },
    text("prompt", "Task", "What should be done?", { rows: 4, required: true }),
    text("context", "Context", "Which files matter, and why is it needed?"),
    text("success", "End state", "What will be true when it is done?"),
    text("constraints", "Constraints", "What must not change?"),
    h(
      "div.pair",
      choice("agent", "Agent", agents),
      agents.length > 1 && choice("spare", "If it is turned away", ["", ...agents]),
    ),
    h("label.inline", h("input", { type: "checkbox", name: "worktree" }), "In its own worktree"),
    h(
      "button.button.primary",
      { disabled: Boolean(pending.action) },
      pending.action === "assign" ? "Checking the agent…" : "Assign",
    ),
    refusal("assign"),
  );
}

function status({ status, isUndone, hasFindings }) {
  if (isUndone) return badge("", "undone");
  if (status === "done" && hasFindings) return badge("deviated", "done, with findings");
  return badge(MARKS[status] ?? "fail", status);
}

function entry(task, isChosen) {
  return h(
    "a",
    { key: task.id, href: link("tasks", { task: task.id }), "aria-current": String(isChosen) },
    h("p.title", task.prompt),
    h("p.quiet", `${task.isUndone ? "undone" : task.status} · ${task.agent} · `, time(task.began)),
  );
}

function whole(task) {
  const button = (action, label, question) =>
    start.actions.includes(`tasks/${action}`) &&
    h(
      "button.button",
      { key: action, onclick: () => confirm(question) && send(action, { id: task.id }) },
      label,
    );
  return [
    h(
      "section.card",
      { key: task.id },
      h(
        "header",
        h("h2", task.id),
        status(task),
        h("span.tally", `${task.allowed} allowed, ${task.denials.length} denied`),
        h("span.meta", `${task.agent}, cost ${task.cost}`),
        !task.isReported && button("kill", "Kill", "End this task and its processes?"),
        task.canUndo && button("undo", "Undo", "Restore this task's files?"),
      ),
      refusal("kill", "undo"),
      h("p.asked", task.prompt),
      task.cause && h("p.notice", task.cause),
      task.summary && h("p.summary", task.summary),
    ),
    task.isReported ? [report(task), steps(task)] : [steps(task), !task.branch && map()],
  ];
}

function steps(task) {
  const after = (node) => {
    if (!node.isHeld) node.scrollTop = node.scrollHeight;
  };
  const onscroll = ({ target }) => {
    target.isHeld = target.scrollHeight - target.scrollTop - target.clientHeight > 30;
  };
  const step = ({ verb, subject }) =>
    h("li", { class: verb === "Denied" && "removed" }, h("strong", verb), ` ${subject}`);
  return h(
    "section.card",
    { key: "steps" },
    h("h2", "Steps"),
    h("ul.steps", { after, onscroll, "aria-live": "polite" }, task.steps.map(step)),
  );
}

function map() {
  const { data } = ask("structure");
  const scene = data && indexed(data);
  if (!scene?.map.components.length) return null;
  const picture = camera.viewport(scene.drawing, canvas(scene, lighting(scene)));
  return h("section.stage", { key: "map", "aria-label": "Map" }, picture);
}

function report({ sections, diffs }) {
  const section = ({ title, lines }) => [
    h("h2", title),
    h(
      "ul",
      lines.map((line) => h("li", line)),
    ),
  ];
  const line = (text) => h("div", { class: LINES[text[0]] }, text);
  const diff = ({ path, diff }, index) =>
    h(
      "details",
      { key: path, open: index < 5, whenOpen: () => h("pre", diff.split("\n").map(line)) },
      h("summary", path),
    );
  return h(
    "section.card.report",
    { key: "report" },
    sections.map(section),
    diffs.length > 0 && h("h2", "Diffs"),
    diffs.map(diff),
  );
}
