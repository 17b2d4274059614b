// Draws the map: tracks in SVG, and over them cards in HTML, which cuts long names by itself.

import { h } from "../dom.js";
import { counted, sourceLink } from "../pieces.js";
import { bullet, chip, guarding, trustLink } from "./marks.js";
import { arrival, curve, railLevel, strand } from "./paths.js";
import { MOST_ARROWS, select } from "./selection.js";

const TAGS = { in: "caller", out: "callee" };

export function canvas(scene, lit) {
  const { drawing } = scene;
  const rails = drawing.cards.filter((each) => each.role === "rail");
  const head = (id) =>
    h(
      "marker",
      {
        id,
        viewBox: "0 0 8 8",
        refX: 7,
        refY: 4,
        markerWidth: 8,
        markerHeight: 8,
        markerUnits: "userSpaceOnUse",
        orient: "auto",
      },
      h("path", { d: "M0,0L8,4L0,8z" }),
    );
  return [
    h(
      "svg",
      { width: drawing.width, height: drawing.height, "aria-hidden": true },
      h("defs", head("head"), head("red-head")),
      rails.map((each) => rail(scene, each, lit)),
      drawing.tracks.map((each) => track(scene, each, lit)),
      [...(lit?.arrows ?? []), ...fewBreaches(scene, lit)].map((each) => arrow(scene, each)),
    ),
    drawing.labels.map((each) => h("h2.label", { style: box(each) }, each.text)),
    drawing.gates.map((each) => gate(scene, each, lit)),
    drawing.cards.map((each) => card(scene, each, lit)),
  ];
}

/** Every offender is tagged, but many arrows would hide the map. Then only the selection has any. */
function fewBreaches({ breaches }, lit) {
  if (breaches.length <= MOST_ARROWS) return breaches;
  const isSelected = ({ from, to }) => [`card ${from}`, `card ${to}`].includes(lit?.selected);
  return breaches.filter(isSelected).slice(0, MOST_ARROWS);
}

function box({ x, y, width, height }) {
  const pixels = (value) => (value === undefined ? "" : `${value}px`);
  return { left: pixels(x), top: pixels(y), width: pixels(width), height: pixels(height) };
}

function track(scene, each, lit) {
  if (!each.lines.length) {
    const found = scene.map.interfaces.find((i) => i.from === each.source && i.to === each.target);
    return h(
      "g.spur",
      { class: [lit && "dim", !found.resolved && "provisional"] },
      h("path", { d: strand(each.points, 0) }),
      h("path.arrival", { d: arrival(each.points) }),
    );
  }
  return each.lines.map((id, index) => {
    const d = strand(each.points, (index - (each.lines.length - 1) / 2) * scene.drawing.strand);
    const look = [`colour-${scene.lines.get(id).colour}`, lit && !lit.hasStrand(id, each) && "dim"];
    return h("g.strand", { class: look }, h("path.casing", { d }), h("path", { d }));
  });
}

/** Each station that calls the dependency has a tick on its rail, right below it. */
function rail(scene, { folder, x, y, width }, lit) {
  const level = railLevel({ y });
  const calling = scene.map.interfaces
    .filter((each) => each.to === folder)
    .map((each) => scene.cards.get(each.from))
    .filter((each) => each?.role === "station");
  const ticks = new Set(calling.map((each) => each.x + each.width / 2).filter((at) => at > width));
  return h(
    "g.rail",
    { class: lit && !lit.cards.has(folder) && "dim" },
    h("path", { d: `M${x + width},${level}H${scene.drawing.width}` }),
    [...ticks].map((cx) => h("circle", { cx, cy: level, r: 4 })),
  );
}

function arrow(scene, { from, to, kind, line, resolved, isSelected }) {
  const source = from ? scene.cards.get(from) : scene.drawing.gates.find((g) => g.line === line);
  const target = scene.cards.get(to);
  if (!source || !target) return null;
  const boxes = [...scene.drawing.cards, ...scene.drawing.gates];
  const d = curve(source, target, { in: -6, out: 6, leg: 0, breach: 0 }[kind], boxes);
  if (line) return h("g.strand", { class: `colour-${line.colour}` }, h("path", { d }));
  return h("path.arrow", {
    d,
    class: [kind, resolved === false && "provisional", isSelected && "bold"],
  });
}

function gate(scene, each, lit) {
  const { line } = each;
  const isSelected = lit?.selected === `gate ${line.id}`;
  const [first, ...others] = line.entrances;
  const href = select(others.length ? { line: line.id } : { entrance: first });
  const look = [lit && !lit.gates.has(line.id) && "dim", isSelected && "selected"];
  const entrances = line.entrances.map((id) => scene.entrances.get(id));
  const levels = [...new Set(entrances.map((entrance) => entrance.trust))];
  return h(
    "div.gate",
    { key: `gate ${line.id}`, style: box(each), class: look },
    h(
      "a.cover",
      { href, title: line.examples || line.title, "aria-current": isSelected },
      bullet(line),
      h("strong", line.title, " ", h("span.examples", line.examples)),
    ),
    h(
      "p",
      levels.map((level) => trustLink(level, line.untrusted)),
      guarding(entrances),
    ),
  );
}

function card(scene, each, lit) {
  const component = scene.components.get(each.folder);
  const breaches = scene.breaches.filter(({ from }) => from === each.folder).map((b) => b.label);
  const isSelected = lit?.selected === `card ${each.folder}`;
  const isBroken = component.standing === "broken";
  const look = [
    each.role,
    isSelected && "selected",
    isBroken && "broken",
    component.standing === "none" && "bare",
    each.height < 40 && "slim",
    component.inside && "stack",
    lit && !lit.cards.has(each.folder) && !isBroken && !breaches.length && "dim",
  ];
  const tag = ({ kind, sites }) => h("span", { class: kind }, `${TAGS[kind]} ${sites}`);
  const markLink = (label, ...more) => {
    const mark = scene.identifiers.get(label);
    const props = { href: select({ rule: mark.invariant }), title: mark.invariant };
    return h("a.mark", { ...props, class: lit?.identifiers.has(label) && "lit" }, chip(mark), more);
  };
  const row = ({ identifier, rule, crossing, bypass, more }) => {
    if (rule)
      return h("a.mark", { href: select({ rule }) }, h("span", `✕ ${scene.rules.get(rule).name}`));
    if (crossing) return h("p.crossing", crossing);
    if (more) return h("p.bypass", `and ${more} more`);
    if (bypass) {
      const parts = `${bypass.file}:${bypass.line}`.split("/");
      const text = [parts.slice(-2).join("/"), parts.at(-1)].find(
        (t, last) => last || t.length < 24,
      );
      return h("a.bypass", { href: sourceLink(bypass), title: bypass.file }, `bypass ${text}`);
    }
    return markLink(
      identifier,
      h("span", scene.rules.get(scene.identifiers.get(identifier).invariant)?.name),
    );
  };
  return h(
    "div.stop",
    { key: `card ${each.folder}`, style: box(each), class: look },
    h(
      "a.cover",
      { href: select({ component: each.folder }), title: each.folder, "aria-current": isSelected },
      h("strong", h("span.above", each.above), h("span.name", each.name)),
      h("small", isBroken && h("em", "✕ broken · "), summary(component)),
    ),
    each.rows.map(row),
    each.chips.length > 0 &&
      h(
        "div.chips",
        each.chips.map((label) => markLink(label)),
        each.hidden ? `+${each.hidden}` : "",
      ),
    h(
      "div.tags",
      breaches.length > 0
        ? h(
            "span.breach",
            `bypasses ${breaches.length > 2 ? `${breaches.length} rules` : breaches.join(", ")}`,
          )
        : lit?.tags.get(each.folder)?.map(tag),
    ),
  );
}

function summary(component) {
  return counted(component.files, "file") + (component.standing === "none" ? " · no rule" : "");
}
