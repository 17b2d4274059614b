// Finds things on the map by any of their words.

import { matches } from "../pieces.js";
import { place } from "../place.js";
import { select } from "./selection.js";

export function found({ map, rules }) {
  const nearestFirst = (a, b) => a.folder.length - b.folder.length;
  return {
    components: map.components.filter((c) => matches([c.folder, c.title])).sort(nearestFirst),
    entrances: map.entrances.filter((each) => matches([each.name, each.handler, each.file])),
    rules: [...rules.values()].filter((each) => matches([each.address, each.sentence])),
  };
}

export function firstMatch(scene) {
  const {
    components: [component],
    entrances: [entrance],
    rules: [rule],
  } = found(scene);
  if (!place.query.q || !(component || entrance || rule)) return null;
  if (component) return select({ component: component.folder });
  return select(entrance ? { entrance: entrance.id } : { rule: rule.address });
}
