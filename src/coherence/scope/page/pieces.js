// What views are built from.

import { h } from "./dom.js";
import { go, here, link, place } from "./place.js";

// Each has a sign and a word as well as a colour.
const MARKS = {
  bad: ["✕", "broken", "fail"],
  doubt: ["?", "not run", "possible"],
  warn: ["!", "frozen", "deviated", "skipped"],
  half: ["◐", "passing but unrefuted", "requirement", "candidate"],
  good: ["✓", "verified", "pass", "done", "established"],
};

export function toneOf(word) {
  return Object.keys(MARKS).find((tone) => MARKS[tone].includes(word, 1)) ?? "plain";
}

export function signOf(word) {
  return MARKS[toneOf(word)]?.[0] ?? "○";
}

export function badge(word, text = word) {
  const sign = h("i", { "aria-hidden": true }, signOf(word));
  return h("span.badge", { class: toneOf(word) }, sign, text);
}

export function warning(text) {
  return h("span.badge.warn", h("i", { "aria-hidden": true }, "▲"), text);
}

export function counted(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

/** Our own messages put commands between backticks. */
export function prose(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
}

export function time(at) {
  const date = new Date(at);
  const style = { dateStyle: "medium", timeStyle: "short" };
  return h("time", { title: at }, Number.isNaN(+date) ? at : date.toLocaleString(undefined, style));
}

export function sourceLink({ file, line }) {
  return here({ source: `${file}:${line}` });
}

/** Opens the lines around any `{file, line}`. A snapshot holds those of each one in an answer. */
export function site(at) {
  return h("a.site", { href: sourceLink(at) }, `${at.file}:${at.line}`);
}

export function sites(all, most = 5) {
  const item = (each) =>
    h(
      "li",
      site(each),
      each.symbol && h("span.quiet", ` ${each.symbol}`),
      each.text && h("code.excerpt", each.text),
    );
  return some("ul.sites", all, item, most);
}

/** The first few, and the rest behind a count. */
export function some(selector, all, item, most = 6) {
  const shown = all.length > most + 1 ? most : all.length;
  const rest = all.slice(shown);
  return [
    h(selector, all.slice(0, shown).map(item)),
    rest.length > 0 &&
      h(
        "details.more",
        { whenOpen: () => h(selector, rest.map(item)) },
        h("summary", `${rest.length} more`),
      ),
  ];
}

export function recordLink(id) {
  return h("a.site", { href: link("journal", { id }) }, id);
}

export function invariantLink(address, text = address) {
  return h("a", { href: link("invariants", { id: address }) }, text);
}

/** A card with a link of its own, `#view?id=…`. */
export function card({ id, title, marks, meta, tone, href }, ...body) {
  const isTarget = place.query.id === id;
  const heading = h("h2", h("a", { href: href ?? link(place.view, { id }) }, title));
  return h(
    "article.card",
    { key: id, class: [tone, isTarget && "target"], after: (node) => reveal(node, isTarget) },
    h("header", heading, marks, h("span.meta", meta)),
    body,
  );
}

/** Scrolls to a node when it becomes the target, and not at every update. */
export function reveal(node, isTarget, block = "nearest") {
  if (isTarget && !node.isRevealed) queueMicrotask(() => node.scrollIntoView({ block }));
  node.isRevealed = isTarget;
}

/** Labelled values. Those that are empty are left out. */
export function facts(pairs) {
  const filled = Object.entries(pairs).filter(([, value]) => value && value.length !== 0);
  return h(
    "dl.facts",
    filled.map(([label, value]) => [h("dt", label), h("dd", value)]),
  );
}

/** `columns` maps each heading to a function from a row to its cell. */
export function table(columns, rows, keyOf) {
  const cells = (row) => Object.values(columns).map((cell) => h("td", cell(row)));
  return h(
    "div.table",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          Object.keys(columns).map((heading) => h("th", { scope: "col" }, heading)),
        ),
      ),
      h(
        "tbody",
        rows.map((row) => h("tr", { key: keyOf(row) }, cells(row))),
      ),
    ),
  );
}

export function searchBox(label, props = {}) {
  const oninput = (event) => go(here({ q: event.target.value, id: "" }), { replace: true });
  const value = place.query.q ?? "";
  return h("input.search", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    value,
    oninput,
    ...props,
  });
}

/** A search box, and a row of choices for each query key in `choices`. */
export function filters(label, choices = {}) {
  const choice = (key, value) => {
    const isOn = place.query[key] === value;
    const href = here({ [key]: isOn ? "" : value, id: "" });
    return h("a.choice", { key: `${key} ${value}`, href, "aria-current": isOn }, value);
  };
  const group = ([key, values]) => {
    const all = [...new Set([...values, place.query[key]])].filter(Boolean);
    const isUseful = all.length > 1 || place.query[key];
    return (
      isUseful &&
      h(
        "span.choices",
        { key, role: "group", "aria-label": key },
        h("span.quiet", key),
        all.map((v) => choice(key, v)),
      )
    );
  };
  return h("div.filters", searchBox(label), Object.entries(choices).map(group));
}

/** The rows that hold every searched word, and each chosen value that `valuesOf` reads. */
export function filtered(rows, valuesOf = {}) {
  const isChosen = (row) =>
    Object.entries(valuesOf).every(
      ([key, of]) => !place.query[key] || of(row) === place.query[key],
    );
  return rows.filter((row) => isChosen(row) && matches(row));
}

export function matches(value) {
  const words = (place.query.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const text = words.length ? textOf(value).toLowerCase() : "";
  return words.every((word) => text.includes(word));
}

function textOf(value) {
  if (value && typeof value === "object") return Object.values(value).map(textOf).join(" ");
  return typeof value === "string" ? value : "";
}

export function empty(title, hint = "") {
  return h("div.empty", h("h2", title), h("p", prose(hint)));
}

export function orNoMatch(rows, content = rows) {
  return rows.length ? content : empty("Nothing matches");
}

/** `render(data)`, or why there is nothing to show yet. */
export function answered({ data, error }, render) {
  if (error) return h("p.notice", { role: "alert" }, prose(error));
  return data ? render(data) : h("p.waiting", "Reading the project…");
}

export function problems(all) {
  const item = (each) =>
    h("li", site(each), " ", prose(each.message), " ", h("span.quiet", prose(each.fix)));
  return (
    all.length > 0 &&
    h("section.notice", h("h2", counted(all.length, "problem")), some("ul.sites", all, item))
  );
}

export function older(hasMore, isLive, shown) {
  if (!hasMore) return null;
  if (!isLive) return h("p.quiet", `This snapshot holds the latest ${shown}.`);
  return h("a.button", { href: here({ limit: String(shown * 3) }) }, "Show more");
}
