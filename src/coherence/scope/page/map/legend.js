// Explains the signs that this map uses, and no others.

import { h } from "../dom.js";
import { warning } from "../pieces.js";
import { chip } from "./marks.js";
import { selectedKind } from "./selection.js";

export function legend({ map, drawing }) {
  const has = (...standings) => map.identifiers.some((each) => standings.includes(each.standing));
  const rule = (standing) => chip({ label: "C", standing });
  const isComponent = selectedKind() === "component";
  const entries = [
    [drawing.gates.length, h("i.sample.route"), "route of an entrance"],
    [isComponent, h("i.sample.in"), "calls the selection"],
    [isComponent, h("i.sample.out"), "is called by it"],
    [!isComponent && drawing.tracks.some((each) => !each.lines.length), h("i.sample"), "uses"],
    [has("verified"), rule("verified"), "verified rule"],
    [has("requirement", "not run"), rule("requirement"), "not shown to hold"],
    [has("broken"), rule("broken"), "broken"],
    [map.crossings.length, chip({ label: "X", standing: "verified" }), "guards a change of trust"],
    [map.components.some((each) => !each.invariants.length), h("i.sample.bare"), "no rule"],
    [map.entrances.some((each) => each.gap), warning(), "untrusted, and meets no verified rule"],
    [map.interfaces.some((each) => !each.resolved), h("i.sample.provisional"), "provisional"],
  ];
  return h("ul.legend", { "aria-label": "Legend" },
    entries.filter(([isUsed]) => isUsed).map(([, sign, text]) => h("li", sign, text)));
}
