// UI edits: the verdict, and each route before and after.

import { h } from "../dom.js";
import { badge, empty, facts, prose, site, time } from "../pieces.js";
import { here, link, place } from "../place.js";

const VERDICTS = { verified: "verified", failed: "fail", partially_verified: "requirement" };
const ORDER = ["changed", "new", "unstable", "unverified", "removed", "unchanged", "left out"];

export function query() {
  return { edit: place.query.edit };
}

export function render({ isOn, edits, chosen, report, hasImages }) {
  if (!chosen) {
    const hint = isOn ? "Begin one with `coherence edit begin`." : "Run `coherence init --ui`.";
    return h("div.wide", empty("No UI edit yet", hint));
  }
  const rank = (each) => ORDER.indexOf(each.outcome) - (isLeak(each) ? 1 : 0);
  const routes = [...(report?.routes ?? [])].sort((a, b) => rank(a) - rank(b));
  return [
    h(
      "nav.card",
      { "aria-label": "Edits" },
      edits.map((edit) => entry(edit, edit.id === chosen.id)),
    ),
    h(
      "div.chosen",
      summary(chosen, report),
      routes.length > 0 && !hasImages && h("p.notice", "This edit's pictures are no longer kept."),
      routes.length > 0 && hasImages && viewports(),
      routes.map((each) => route(chosen.id, each, hasImages)),
    ),
  ];
}

function entry(edit, isChosen) {
  return h(
    "a",
    { key: edit.id, href: link("edits", { edit: edit.id }), "aria-current": String(isChosen) },
    h("p.title", edit.request),
    h("p.quiet", [edit.status, edit.verdict].filter(Boolean).join(", "), " · ", time(edit.at)),
  );
}

function summary(edit, report) {
  const flaw = (each) =>
    h(
      "li",
      each.file ? site({ file: each.file, line: each.line ?? 1 }) : each.route,
      (each.file || each.route) && " ",
      prose(each.message),
      " ",
      h("span.quiet", prose(each.fix ?? "")),
    );
  const list = (all = [], item = (text) => h("li", prose(text))) =>
    all.length > 0 && h("ul", all.map(item));
  return h(
    "section.card",
    { key: edit.id },
    h(
      "header",
      h("h2", edit.request),
      edit.verdict && badge(VERDICTS[edit.verdict] ?? "deviated", edit.verdict),
      h("span.meta", `${edit.id}, scope ${edit.scope}, ${edit.status}`),
    ),
    facts({
      Files: list(report?.changes.length ? report.changes : edit.files),
      Problems: list(report?.problems, flaw),
      Warnings: list(report?.warnings, flaw),
      "Not checked": list(report?.unchecked),
      "Outside the app": list(report?.outside),
    }),
  );
}

function viewports() {
  const choice = (name) =>
    h("a.choice", { href: here({ viewport: name }), "aria-current": name === viewport() }, name);
  const choices = h("span.choices", { role: "group" }, ["desktop", "mobile"].map(choice));
  return h("div.filters", { key: "viewports" }, choices);
}

function viewport() {
  return place.query.viewport ?? "desktop";
}

function isLeak({ outcome, expected }) {
  return outcome === "changed" && expected === "must not change";
}

function route(edit, each, hasImages) {
  const view = hasImages && each.views.find((one) => one.viewport === viewport());
  const doubt = ["unstable", "unverified"].includes(each.outcome) ? "not run" : "";
  const share = (one) => `${one.viewport} ${Math.max(one.ratio * 100, 0.01).toFixed(2)}%`;
  const shares = each.views.filter((one) => one.ratio).map(share);
  return h(
    "details.card",
    {
      key: `${edit} ${each.route}`,
      open: ["changed", "new", "unstable"].includes(each.outcome),
      whenOpen: () => view && pictures(edit, each.route, view),
    },
    h(
      "summary",
      h("strong", each.route),
      badge(isLeak(each) ? "fail" : doubt, each.outcome),
      h("span.quiet", prose([each.expected, ...shares, each.reason].filter(Boolean).join(" · "))),
    ),
  );
}

function pictures(edit, route, { before, after, viewport }) {
  const figure = (caption, sides) => {
    const src = `image/edits?${new URLSearchParams({ edit, ...sides })}`;
    const picture = h("img", { src, alt: `${route}: ${caption}`, loading: "lazy" });
    return h("figure", h("figcaption", caption), h("a", { href: src, target: "_blank" }, picture));
  };
  return h(
    "div.pictures",
    { class: viewport },
    before && figure("Before", { before }),
    after && figure("After", { after }),
    before && after && figure("Difference", { before, after }),
  );
}
