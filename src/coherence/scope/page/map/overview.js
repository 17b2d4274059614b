// With nothing selected: what is broken, where work enters and what is unguarded.

import { h } from "../dom.js";
import { counted, prose, some, warning } from "../pieces.js";
import { hasNewGap } from "./marks.js";
import { folderName, row, ruleRow, section } from "./rows.js";
import { select } from "./selection.js";

export const GAP_MEANING =
  "The input is not trusted, and the route meets no verified rule. " +
  "That asks for a look, and proves nothing.";

export function overview(scene) {
  const { map } = scene;
  const having = (outcome) => [...scene.rules.values()].filter((each) => each.outcome === outcome);
  const rule = (each) => ruleRow(scene, each);
  return [
    h(
      "header",
      h("p.kicker", "The whole system"),
      h(
        "h2",
        [
          counted(map.components.length, "component"),
          counted(map.entrances.length, "entrance"),
        ].join(", "),
      ),
    ),
    section("Broken", having("broken"), rule, 3),
    section("Did not run", having("not run"), rule, 3),
    entering(map),
    unguarded(map),
    map.notes.length > 0 &&
      h(
        "section",
        h("h3", "Notes"),
        some("ul.sites", map.notes, (note) => h("li", prose(note)), 2),
      ),
  ];
}

function entering({ entrances, trustLevels }) {
  const count = (key, value) => entrances.filter((each) => each[key] === value).length;
  const kinds = [...new Set(entrances.map((each) => each.kind))];
  const levels = new Set([...entrances.map((e) => e.trust), ...trustLevels.map((t) => t.name)]);
  const meaning = (name) =>
    trustLevels.find((each) => each.name === name)?.meaning ?? "trust is not declared";
  const level = (name) =>
    row(
      select({ trust: name }),
      [h("strong", name), " ", h("span.quiet", meaning(name))],
      count("trust", name) || "",
    );
  const none = "No entrance was detected. Declare them under `## entrances` in a spec.";
  kinds.sort((a, b) => count("kind", b) - count("kind", a));
  const ofKind = (kind) =>
    counted(count("kind", kind), kind === "declared" ? "declared entrance" : kind);
  return h(
    "section",
    h("h3", "Where work enters"),
    h("p", kinds.length ? kinds.map(ofKind).join(", ") : prose(none)),
    h("ul.rows", [...levels].map(level)),
  );
}

function unguarded({ entrances, components, identifiers }) {
  const gaps = entrances.filter(hasNewGap).length;
  const accepted = entrances.filter((each) => each.baselined).length;
  const bare = components
    .filter((each) => each.standing === "none")
    .sort((a, b) => b.files - a.files);
  const component = (each) =>
    row(select({ component: each.folder }), folderName(each.folder), counted(each.files, "file"));
  const hint = "`coherence init` proposes rules from the code as it stands.";
  return [
    gaps + accepted > 0 &&
      h(
        "section",
        h("h3", "Unguarded"),
        h(
          "ul.rows",
          gaps > 0 &&
            row(select({ gaps: "all" }), "Entrances with no traced control", warning(gaps)),
          accepted > 0 && row(select({ gaps: "all" }), "Gaps in the baseline", accepted),
        ),
        h("p.quiet", GAP_MEANING),
      ),
    section("Components with no rule", bare, component, 4),
    !identifiers.length && h("section", h("h3", "Next"), h("p", prose(hint))),
  ];
}
