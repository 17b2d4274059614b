// What waits for a person, above every view.

import { actionForm } from "../actions.js";
import { ask } from "../data.js";
import { h } from "../dom.js";
import { counted, prose, recordLink, site, some, time } from "../pieces.js";

export function render() {
  const { data, error } = ask("pinned");
  const { escalations = [], weakenings = [], obstacle = error } = data ?? {};
  const counts = [
    escalations.length > 0 && counted(escalations.length, "escalation"),
    weakenings.length > 0 && counted(weakenings.length, "weakened rule"),
    obstacle && "the check for weakened rules did not run",
  ].filter(Boolean);
  return (
    counts.length > 0 &&
    h(
      "details.pinned",
      { open: true },
      h("summary", h("strong", "Needs you"), ` ${counts.join(", ")}`),
      obstacle ? h("p", prose(obstacle)) : null,
      some("ul", [...escalations.map(escalation), ...weakenings.map(weakening)], (item) => item, 2),
    )
  );
}

function escalation({ id, what, because, agent, at }) {
  return h(
    "li",
    { key: id },
    h(
      "div",
      h("p", h("strong", what)),
      h("p.quiet", because, ` — ${agent}, `, time(at), " ", recordLink(id)),
    ),
    actionForm({
      view: "pinned",
      action: "acknowledge",
      id,
      needsReason: true,
      label: "Acknowledge",
      question: "Your answer",
      command: `coherence acknowledge ${id} --because "<your answer>"`,
    }),
  );
}

function weakening(each) {
  return h(
    "li",
    { key: each.id },
    h(
      "div",
      h("p", h("strong", prose(each.sentence))),
      h("p.quiet", site(each), " Undo the change, or approve it."),
    ),
    actionForm({
      view: "pinned",
      action: "approve",
      id: each.id,
      label: "Approve",
      question: "Why the rule may change (optional)",
      command: `coherence approve ${each.id}`,
    }),
  );
}
