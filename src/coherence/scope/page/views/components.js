import { h } from "../dom.js";
import { folderName } from "../map/rows.js";
import {
  badge,
  empty,
  filtered,
  filters,
  orNoMatch,
  prose,
  sourceLink,
  table,
  warning,
} from "../pieces.js";
import { link } from "../place.js";

const COLUMNS = {
  Component: (row) =>
    h(
      "div.branch",
      { style: { paddingLeft: `${row.depth * 18}px` } },
      h(
        row.files ? "a.site" : "span.site",
        { href: link("structure", { component: row.folder }) },
        folderName(row.folder),
      ),
      row.spec && h("a.quiet", { href: sourceLink(row.spec) }, row.title),
    ),
  Intent: (row) => (row.spec ? prose(row.intent) : h("span.quiet", "No spec")),
  Owners: (row) => row.owners.join(", "),
  Files: (row) => row.files,
  Entrances: (row) =>
    h("div.marks", row.entrances || "", row.gaps > 0 && warning(`${row.gaps} no traced control`)),
  Invariants: (row) =>
    h(
      "div.marks",
      row.counts.length
        ? row.counts.map(({ outcome, count }) =>
            h(
              "a",
              { href: link("invariants", { component: row.folder, outcome }) },
              badge(outcome, `${count} ${outcome}`),
            ),
          )
        : h("span.quiet", "No rule"),
    ),
};

export function render({ components }) {
  if (!components.length) {
    return empty("No component yet", "Begin with `coherence init`.");
  }
  const rows = filtered(components);
  return [
    filters("Search components"),
    orNoMatch(
      rows,
      table(COLUMNS, rows, (row) => row.folder),
    ),
  ];
}
