// Explains the signs that this map uses, and no others.

import { h } from "../dom.js";
import { chip } from "./marks.js";
import { selectedKind } from "./selection.js";

export function legend({ map, drawing, breaches }) {
  const has = (...standings) => map.identifiers.some((each) => standings.includes(each.standing));
  const rule = (standing) => chip({ label: "C", standing });
  const isComponent = selectedKind() === "component";
  const entries = [
    [drawing.gates.length, h("i.sample.route"), "route"],
    [isComponent, h("i.sample.in"), "caller"],
    [isComponent, h("i.sample.out"), "callee"],
    [!isComponent && drawing.tracks.some((each) => !each.lines.length), h("i.sample"), "uses"],
    [has("verified"), rule("verified"), "verified rule"],
    [has("requirement", "not run"), rule("requirement"), "not shown to hold"],
    [has("broken"), rule("broken"), "broken"],
    [breaches.length, h("i.sample.breach"), "bypass"],
    [map.crossings.length, chip({ label: "X", standing: "verified" }), "at a trust boundary"],
    [map.components.some((each) => each.standing === "none"), h("i.sample.bare"), "no rule"],
    [map.components.some((each) => each.inside), h("i.sample.stack"), "opens"],
    [map.interfaces.some((each) => !each.resolved), h("i.sample.provisional"), "provisional"],
  ];
  return h(
    "ul.legend",
    { "aria-label": "Legend" },
    entries.filter(([isUsed]) => isUsed).map(([, sign, text]) => h("li", sign, text)),
  );
}
