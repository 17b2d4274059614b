// One short panel for whatever is selected.

import { ask, snapshot } from "../data.js";
import { h } from "../dom.js";
import {
  answered,
  badge,
  counted,
  facts,
  invariantLink,
  prose,
  site,
  sites,
  some,
  sourceLink,
} from "../pieces.js";
import { here, place } from "../place.js";
import { evidence } from "../views/invariants.js";
import { release } from "./camera.js";
import { bullet, chip, guarding, hasNewGap, trustLink } from "./marks.js";
import { GAP_MEANING, overview } from "./overview.js";
import { entranceRow, folderName, interfaceRow, row, ruleRow, section } from "./rows.js";
import { callees, callers } from "./scene.js";
import { found } from "./search.js";
import { SEPARATOR, crossingsOf, folding, select, selectedKind } from "./selection.js";

const PANELS = { from: edge, entrance, line, component, rule, trust, gaps };
const CONTROLS = {
  wrapper: "runs before the handler",
  interface: "between components",
  inside: "within a component",
  totality: "a test names this entrance",
};
const WORST_FIRST = ["broken", "not run"];

export function inspector(scene) {
  const kind = selectedKind();
  const gone = h("p.notice", "What was selected is not on the map now.");
  const panel = kind && (PANELS[kind](scene, place.query[kind]) ?? [gone, overview(scene)]);
  const key = place.query.q ? "search" : `${kind} ${place.query[kind]} ${place.query.to}`;
  return h(
    "aside.inspector",
    { key, "aria-label": "Inspector" },
    (kind || place.query.q) &&
      h("a.tool.close", { href: select({}), "aria-label": "Clear the selection" }, "✕"),
    place.query.q ? results(scene) : (panel ?? overview(scene)),
  );
}

function largestFirst(all, keyOf) {
  return [...Map.groupBy(all, keyOf)].sort((a, b) => b[1].length - a[1].length);
}

function heading(kicker, title, ...below) {
  return h("header", h("p.kicker", kicker), h("h2", title), below);
}

function results(scene) {
  const { components, entrances, rules } = found(scene);
  const each = ({ folder, files }) =>
    row(select({ component: folder }), folderName(folder), counted(files, "file"));
  return [
    heading(
      "Search",
      counted(components.length + entrances.length + rules.length, "match", "matches"),
    ),
    section("Components", components, each, 8),
    section("Entrances", entrances, entranceRow, 12),
    section("Rules", rules, (one) => ruleRow(scene, one)),
  ];
}

function component(scene, folder) {
  const it = scene.components.get(folder);
  if (!it) return null;
  const drawn = scene.map.identifiers.filter((each) => each.component === folder);
  const addresses = new Set([...it.invariants, ...drawn.map((each) => each.invariant)]);
  const rules = [...addresses].map((address) => scene.rules.get(address));
  const rank = (each) =>
    WORST_FIRST.includes(each.outcome) ? WORST_FIRST.indexOf(each.outcome) : 2;
  const entrances = scene.map.entrances.filter((each) => each.component === folder);
  const about = [counted(it.files, "file"), it.owners.length && `owned by ${it.owners.join(", ")}`];
  const first = rules.sort((a, b) => rank(a) - rank(b))[0];
  return [
    heading(
      it.core ? "Core dependency" : "Component",
      folderName(folder),
      h(
        "p.marks",
        badge(it.standing === "none" ? "no rule" : it.standing),
        h("span.quiet", about.filter(Boolean).join(", ")),
        it.spec && h("a", { href: sourceLink({ file: it.spec, line: 1 }) }, "spec"),
      ),
      h("p", prose(it.intent)),
      folders(it),
    ),
    section("Rules", rules, (each) => [
      ruleRow(scene, each),
      each === first &&
        each.remedy &&
        h("li.remedy", facts({ Why: each.because, Fix: evidence(each).Fix })),
    ]),
    section("Callers", callers(scene, folder), (each) => interfaceRow(each, folderName(each.from))),
    section("Callees", callees(scene, folder), (each) => interfaceRow(each, folderName(each.to))),
    section("Entrances", entrances, entranceRow, 3),
  ];
}

function folders({ folder, parent, inside }) {
  const change = (label, target, into, outOf) => {
    const listed = (key) => place.query[key]?.split(SEPARATOR) ?? [];
    const isUndoing = listed(outOf).includes(target);
    const changed = {
      [outOf]: listed(outOf)
        .filter((each) => each !== target)
        .join(SEPARATOR),
      [into]: (isUndoing ? listed(into) : [...listed(into), target]).join(SEPARATOR),
    };
    if (snapshot && ask("structure", changed).error) return null;
    return h(
      "a.button",
      { href: here({ ...changed, component: target }), onclick: release },
      label,
    );
  };
  return h(
    "p.marks",
    inside > 0 && change(`Open its ${counted(inside, "folder")}`, folder, "open", "fold"),
    parent &&
      (parent !== "." || place.query.open?.split(SEPARATOR).includes(".")) &&
      change(`Fold ${folderName(parent)}`, parent, "fold", "open"),
  );
}

function line(scene, id) {
  const it = scene.lines.get(id);
  if (!it) return null;
  const entrances = it.entrances.map((each) => scene.entrances.get(each));
  const routes = largestFirst(entrances, (each) => each.stops.map(folderName).join(" → "));
  return [
    heading("Entrances", [bullet(it), " ", it.title], h("p.marks", guarding(entrances))),
    routes.map(([stops, own]) => section(stops, own, entranceRow, routes.length > 2 ? 3 : 12)),
  ];
}

function entrance(scene, id) {
  const it = scene.entrances.get(id);
  if (!it) return null;
  const control = (each) =>
    row(
      select({ rule: each.invariant }),
      [chip(scene.identifiers.get(each.identifier)), " ", scene.rules.get(each.invariant)?.name],
      CONTROLS[each.kind],
      h("p.quiet.path", each.through.join(" → ")),
    );
  const before = (name) => h("li", { title: name }, name.split(" in ")[0].split(".").at(-1));
  const hop = (each) => interfaceRow(each, `${folderName(each.from)} → ${folderName(each.to)}`);
  return [
    heading(
      `Entrance · ${it.kind}`,
      it.name,
      h("p.marks", trustLink(it.trust, it.untrusted), guarding([it])),
      it.gap && h("p.quiet", GAP_MEANING),
    ),
    facts({
      Handler: sites([{ file: it.file, line: it.line, symbol: it.handler }]),
      Behind: it.before.length > 0 && some("ul", it.before.toReversed(), before, 3),
      Route: it.stops.map(folderName).join(" → "),
      Waived: it.waiver,
      "Fetched at": it.callers.length > 0 && sites(it.callers, 3),
    }),
    section("Rules that it meets", it.controls, control),
    section("Interfaces on its route", it.hops, hop, 8),
  ];
}

function edge(scene, from) {
  const { to } = place.query;
  const it = scene.map.interfaces.find((each) => each.from === from && each.to === to);
  if (!it) return null;
  const end = (folder) => h("a", { href: select({ component: folder }) }, folderName(folder));
  const how = it.resolved ? "confirmed" : "provisional: not yet confirmed by a language server";
  const bySymbol = (data) =>
    some(
      "div",
      largestFirst(data.sites, (each) => each.symbol || each.target),
      ([symbol, own]) => section(symbol, own, (each) => h("li", site(each)), 3),
      6,
    );
  return [
    heading(
      "Interface",
      [end(from), " → ", end(to)],
      h("p.quiet", `${counted(it.sites, "site")} in all, ${how}`),
    ),
    answered(ask("structure", { ...folding(), from, to }), bySymbol),
  ];
}

function rule(scene, address) {
  const it = scene.rules.get(address);
  if (!it) return null;
  const mark = scene.marks.get(address);
  const meeting = scene.map.entrances.filter((e) =>
    e.controls.some((c) => c.invariant === address),
  );
  return [
    heading(
      "Invariant",
      [mark && chip(mark), " ", it.name],
      h("p.marks", badge(it.outcome), invariantLink(address, "details")),
      h("p", it.sentence),
    ),
    facts(evidence(it)),
    section("Entrances that meet it", meeting, entranceRow),
  ];
}

function trust(scene, name) {
  const level = scene.map.trustLevels.find((each) => each.name === name);
  const entrances = scene.map.entrances.filter((each) => each.trust === name);
  if (!level && !entrances.length) return null;
  const unknown = "No spec says who can reach these. `coherence scaffold entrances` drafts that.";
  const crossing = (each) =>
    ruleRow(
      scene,
      scene.rules.get(scene.identifiers.get(each.identifier).invariant),
      `${each.entering} → ${each.reached}`,
    );
  return [
    heading(
      level?.outside ? "Trust level · outside" : "Trust level",
      name,
      h("p", prose(level?.meaning ?? unknown)),
    ),
    section("Crossings", crossingsOf(scene, name), crossing, 8),
    section("Entrances", entrances, entranceRow, 10),
  ];
}

function gaps(scene) {
  const all = scene.map.entrances.filter(hasNewGap);
  const accepted = scene.map.entrances.filter((each) => each.baselined);
  const entrance = (each) => row(select({ entrance: each.id }), each.name, each.kind);
  return [
    heading(
      "Unguarded",
      `${counted(all.length, "entrance")} with no traced control` +
        (accepted.length ? ", beyond the baseline" : ""),
      h("p.quiet", GAP_MEANING),
      h("p", prose("`coherence scaffold control --all` drafts the next step.")),
    ),
    largestFirst(all, (each) => each.component).map(([folder, own]) =>
      section(folderName(folder), own, entrance, 3),
    ),
    section("In the baseline", accepted, entrance, 3),
  ];
}
