// Forms that change something. Each names a row of its view's `actions`.

import { act, start } from "./data.js";
import { h } from "./dom.js";
import { prose } from "./pieces.js";
import { redraw } from "./place.js";

const attempts = new Map();
let receipt = "";

/**
 * Sends `{id, because}`. Where the page cannot act, it shows `command` for a terminal.
 * The question is asked first, so that no single click records anything.
 */
export function actionForm({ view, action, id, label, question, command, needsReason }) {
  if (!start.actions.includes(`${view}/${action}`)) {
    return h("p.terminal", "At a terminal: ", h("code", command));
  }
  const key = `${view} ${action} ${id}`;
  const attempt = attempts.get(key);
  const show = (state) => {
    attempts.set(key, state);
    redraw();
  };
  if (!attempt) return h("button.button", { key, onclick: () => show({}) }, `${label}…`);
  const onsubmit = async (event) => {
    event.preventDefault();
    const form = { id, ...Object.fromEntries(new FormData(event.target)) };
    show({ isSending: true });
    const { data, error } = await act(view, action, form);
    if (data) tell(data.receipt);
    show(data ? undefined : { error });
  };
  const after = (node) => {
    if (!node.wasFocused) node.focus();
    node.wasFocused = true;
  };
  const field = { name: "because", placeholder: question, "aria-label": question, after };
  return h(
    "form.action",
    { key, onsubmit },
    h("input", { ...field, required: needsReason, autocomplete: "off" }),
    h("button.button.primary", { disabled: attempt.isSending }, label),
    h("button.button", { type: "button", onclick: () => show(undefined) }, "Cancel"),
    attempt.error && h("p.notice", { role: "alert" }, prose(attempt.error)),
  );
}

export function tell(text) {
  receipt = text;
  setTimeout(() => {
    if (receipt === text) receipt = "";
    redraw();
  }, 6000);
}

export function lastReceipt() {
  return h("div.receipt", { role: "status" }, receipt);
}
