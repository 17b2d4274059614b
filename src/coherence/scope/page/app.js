// The shell: the verdict, the tabs, what is pinned, and the current view.

import { lastReceipt } from "./actions.js";
import { ask, listen, news, snapshot, start } from "./data.js";
import { h, patch } from "./dom.js";
import { answered, badge, counted, prose, signOf, time, toneOf } from "./pieces.js";
import { follow, link, place } from "./place.js";
import * as pinned from "./views/pinned.js";
import * as source from "./views/source.js";

const loading = start.tabs.map(async ({ key }) => [key, await import(`./views/${key}.js`)]);
const views = Object.fromEntries(await Promise.all(loading));
const lastShown = {};
let isDue = false;
let body = null; // Kept while only the progress bar moves, which is many times a second.

function draw({ isProgress = false } = {}) {
  if (!isProgress) body = null;
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    // Asked in the order in which the answers matter.
    const top = header(ask("summary"));
    if (!body) {
      const main = h("main", { key: place.view, class: place.view }, current());
      body = [faults(), pinned.render(), main, source.render(), lastReceipt()];
    }
    patch(document.getElementById("app"), [top, body]);
  });
}

function current() {
  const view = views[place.view];
  const answer = ask(place.view, view.query?.() ?? {});
  // While a new query is on its way, the last answer keeps the search box in its place.
  if (answer.data || answer.error) lastShown[place.view] = answer;
  return answered(lastShown[place.view] ?? answer, view.render);
}

function header({ data, error }) {
  const { name = "", outcome, counts = [], problems } = data ?? {};
  const headline = data?.headline ?? (error ? "The invariants could not be checked" : "Checking…");
  const word = error ? "not run" : outcome;
  document.title = `${headline} · ${name || "Scope"}`;
  const count = (each) =>
    h(
      "a",
      { href: link("invariants", { outcome: each.outcome }) },
      badge(each.outcome, `${each.count} ${each.outcome}`),
    );
  const tab = ({ key, title }) =>
    h("a", { key, href: link(key), "aria-current": key === place.view ? "page" : null }, title);
  return h(
    "header.top",
    h(
      "div.verdict",
      { class: toneOf(word), "aria-live": "polite" },
      h("span.seal", { "aria-hidden": true }, signOf(word)),
      h("div", h("p.project", name, h("span", "Coherence Scope")), h("h1", headline)),
    ),
    h(
      "div.counts",
      counts.map(count),
      error && h("span.quiet", prose(error)),
      problems > 0 &&
        h("a", { href: link("invariants") }, badge("not run", counted(problems, "spec problem"))),
    ),
    h("nav.tabs", { "aria-label": "Views" }, start.tabs.map(tab)),
    h(
      "div.state",
      state(),
      h("button.tool", { onclick: switchTheme, title: "Light or dark" }, "◐"),
    ),
  );
}

function state() {
  if (snapshot) return h("span.snapshot", "Snapshot of ", time(snapshot.at));
  if (!news.isConnected) return h("span.live.off", "Not connected");
  const { doing, done, total } = news.progress;
  if (!doing) return h("span.live", "Live");
  return h("span.working", doing, h("progress", { max: total || null, value: done }));
}

function faults() {
  const lost = "Scope has stopped, so this page is out of date. Run `coherence scope` again.";
  const text = news.isConnected ? news.fault && `This may be out of date. ${news.fault}` : lost;
  return text ? h("p.notice.wide", { role: "alert" }, prose(text)) : null;
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, select, dialog"))
    return;
  if (event.key === "/") {
    event.preventDefault();
    document.querySelector("input.search")?.focus();
  } else views[place.view].onKey?.(event);
});

follow(draw);
listen(draw);
