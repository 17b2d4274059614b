// The small signs that the map and the inspector share.

import { h } from "../dom.js";
import { counted, warning } from "../pieces.js";
import { select } from "./selection.js";

const LOOKS = { verified: "solid", broken: "red" };
const SIGNS = { broken: "!" };

export function chip({ label, standing }) {
  return h(
    "span.chip",
    { class: LOOKS[standing] ?? "hatched", title: standing },
    h("b", label, SIGNS[standing]),
  );
}

export function bullet({ number, colour }) {
  return h("span.bullet", { class: `colour-${colour}` }, number);
}

export function trustLink(level, isUntrusted) {
  const text = level === "unknown" ? "trust unknown" : level;
  const title = isUntrusted ? `${level}: not trusted` : level;
  return h(
    "a.trust",
    { href: select({ trust: level }), class: isUntrusted && "outside", title },
    text,
  );
}

export const hasNewGap = (entrance) => Boolean(entrance.gap) && !entrance.baselined;

/** Whether some entrances meet a control, in a few words. */
export function guarding(entrances) {
  const count = (test) => entrances.filter(test).length;
  const gaps = count(hasNewGap);
  if (gaps) return warning(`${gaps < entrances.length ? `${gaps} with ` : ""}no traced control`);
  const accepted = count((each) => each.baselined);
  if (accepted) return h("span.quiet", `△ ${counted(accepted, "accepted gap")}`);
  if (count((each) => !each.traced)) return h("span.quiet", "tracing…");
  const controls = entrances.flatMap((each) => each.controls.filter((control) => control.verified));
  const labels = [...new Set(controls.map((control) => control.identifier))].sort();
  if (count((each) => each.controls.some((control) => control.verified)) === entrances.length) {
    const text = labels.length > 3 ? counted(labels.length, "control") : labels.join(", ");
    return h("span.badge.good", h("i", { "aria-hidden": true }, "✓"), `meets ${text}`);
  }
  return h("span.quiet", count((each) => each.waiver) ? "control waived" : "trusted");
}
