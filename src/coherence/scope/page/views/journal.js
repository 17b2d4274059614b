import { snapshot } from "../data.js";
import { h } from "../dom.js";
import {
  badge,
  card,
  empty,
  facts,
  filtered,
  filters,
  older,
  orNoMatch,
  prose,
  recordLink,
  table,
  time,
} from "../pieces.js";
import { link, place } from "../place.js";

// In the order shown. A field that is not named here comes after them, under its own name.
const LABELS = {
  over: "Rejected",
  because: "Why",
  human: "The person said",
  evidence: "Evidence",
  couldBe: "Could be",
  discriminatedBy: "Told apart by",
};
const SHOWN_APART = [
  "kind",
  "id",
  "at",
  "session",
  "agent",
  "commit",
  "dirty",
  "binding",
  "work",
  "cites",
  "of",
  "pitfalls",
];
const ORDERS = {
  "Work order": (order) => recordLink(order.id),
  State: (order) => badge(order.state),
  Objective: (order) => order.objective,
  Owner: (order) => order.owner,
};

export function query() {
  const { id, q, kind, agent, limit } = place.query;
  if (id) return { id };
  return snapshot ? {} : { q, kind, agent, limit };
}

export function render({ records, kinds, orders, hasMore }) {
  if (!kinds) {
    return [
      h("a.back", { href: link("journal") }, "← The whole journal"),
      records.length ? records.map(entry) : empty("No record has this id"),
    ];
  }
  if (!kinds.length) {
    return empty("Nothing is recorded yet", "Agents record choices with `coherence decide`.");
  }
  const agent = (row) => row.record.agent;
  const rows = snapshot ? filtered(records, { kind: (row) => row.kind, agent }) : records;
  return [
    filters("Search the journal", { kind: kinds, agent: records.map(agent) }),
    orders.length > 0 && table(ORDERS, orders, (order) => order.id),
    orNoMatch(rows, h("div.timeline", rows.map(entry))),
    older(hasMore, !snapshot, records.length),
  ];
}

function entry({ id, kind, glyph, subject, record, cites, citedBy }) {
  const fates = citedBy.filter((other) => other.answers).map((other) => other.kind);
  const answered = cites.find((other) => other.id === record.of)?.subject;
  const title = answered ?? subject;
  const names = new Set([...Object.keys(LABELS), ...Object.keys(record)]);
  const fields = [...names].filter((name) => !SHOWN_APART.includes(name) && record[name] !== title);
  const label = (name) => LABELS[name] ?? name[0].toUpperCase() + name.slice(1);
  const marks = [h("span.badge.kind", h("i", glyph), kind), fates.map((fate) => badge(fate))];
  const meta = [`${record.agent}, `, time(record.at), " ", recordLink(id)];
  return card(
    { id, title, marks, meta, tone: fates.includes("retraction") && "retracted" },
    facts({
      ...Object.fromEntries(fields.map((name) => [label(name), field(name, record)])),
      Cites: cites.map(citation),
      "Cited by": citedBy.map(citation),
    }),
  );
}

function field(name, record) {
  const value = record[name];
  if (name === "over" && record.kind === "decision") {
    if (value === "none") return "Nothing: there was no alternative";
    if (!value?.length) return h("span.quiet", "No alternative was examined");
  }
  if (record.kind === "enactment" && name === "steps") {
    return value.map(({ text }, index) => {
      const { result = "not recorded", evidence, because } = record.results[index + 1] ?? {};
      return h("p", badge(result), " ", prose(text), " ", h("span.quiet", evidence ?? because));
    });
  }
  if (record.kind === "enactment" && name === "results") return null;
  if (name === "human") return value && h("q", value);
  if (Array.isArray(value)) return value.map((part) => h("p", flat(part)));
  if (value?.constructor !== Object) return value;
  return Object.entries(value).map(([key, part]) => h("p", `${key}: ${flat(part)}`));
}

function flat(value) {
  return typeof value === "object" ? Object.values(value).join(": ") : value;
}

function citation({ id, kind, subject }) {
  return h(
    "p",
    recordLink(id),
    " ",
    h("span.quiet", kind ? `${kind}: ${subject}` : "on another branch"),
  );
}
