// The transit map and its inspector. The parts are in `../map`.

import { h } from "../dom.js";
import * as camera from "../map/camera.js";
import { canvas } from "../map/canvas.js";
import { inspector } from "../map/inspector.js";
import { legend } from "../map/legend.js";
import { hasNewGap } from "../map/marks.js";
import { indexed } from "../map/scene.js";
import { firstMatch } from "../map/search.js";
import { folding, isAnySelected, lighting, select } from "../map/selection.js";
import { counted, empty, searchBox, warning } from "../pieces.js";
import { go } from "../place.js";

let isFirst = true;

export const query = folding;

export function render(data) {
  const scene = indexed(data);
  if (!scene.map.components.length) {
    return empty("There is no code to draw", "Scope reads Python, TypeScript and JavaScript.");
  }
  if (isFirst && !isAnySelected() && scene.worst) {
    go(select({ component: scene.worst }), { replace: true });
  }
  isFirst = false;
  const onkeydown = (event) => {
    const href = event.key === "Enter" && firstMatch(scene);
    if (href) go(href);
  };
  const gaps = scene.map.entrances.filter(hasNewGap).length;
  const tool = (sign, title, onclick) =>
    h("button.tool", { title, "aria-label": title, onclick }, sign);
  return [
    h(
      "section.stage",
      { "aria-label": "Map" },
      h(
        "div.toolbar",
        searchBox("Find a component, entrance or rule", { onkeydown }),
        gaps > 0 &&
          h(
            "a.gaps",
            { href: select({ gaps: "all" }) },
            warning(
              `${gaps} of ${counted(scene.map.entrances.length, "entrance")}: no traced control`,
            ),
          ),
        h(
          "div.zoom",
          tool("−", "Zoom out", () => camera.zoom(0.8)),
          tool("+", "Zoom in", () => camera.zoom(1.25)),
          tool("Fit", "Fit", camera.fit),
        ),
      ),
      camera.viewport(scene.drawing, canvas(scene, lighting(scene))),
      legend(scene),
    ),
    inspector(scene),
  ];
}

export function onKey(event) {
  if (event.key === "Escape") go(select({}));
  else if (!event.target.closest(".inspector, .pinned")) camera.onKey(event);
}
