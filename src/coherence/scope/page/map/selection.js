// What is selected, and what that lights.

import { link, place } from "../place.js";
import { callees, callers } from "./scene.js";

export const SEPARATOR = "//"; // Between folders, as the server has it.
export const MOST_ARROWS = 8; // Of each kind. The inspector lists them all.

const LIGHTS = { from: edge, entrance, line, component, rule, trust, gaps };

export function folding() {
  return { open: place.query.open, fold: place.query.fold };
}

export function select(what) {
  return link("structure", { ...folding(), ...what });
}

export function selectedKind() {
  return Object.keys(LIGHTS).find((key) => place.query[key]);
}

export function isAnySelected() {
  return Boolean(selectedKind() || place.query.q);
}

/** Null when everything is lit. */
export function lighting(scene) {
  const kind = selectedKind();
  const lit = {
    selected: null,
    cards: new Set(),
    tags: new Map(),
    gates: new Set(),
    identifiers: new Set(),
    arrows: [],
    hasStrand: () => false,
  };
  return kind && LIGHTS[kind](scene, place.query[kind], lit) ? lit : null;
}

function component(scene, folder, lit) {
  if (!scene.components.has(folder)) return false;
  lit.selected = `card ${folder}`;
  lit.cards.add(folder);
  const isJoined = ({ from, to }) =>
    scene.breaches.some((each) => [from, to].includes(each.from) && [from, to].includes(each.to)) ||
    scene.drawing.tracks.some((t) => t.source === from && t.target === to && t.lines.length);
  for (const [kind, end, all] of [
    ["in", "from", callers],
    ["out", "to", callees],
  ]) {
    all(scene, folder).forEach((each, index) => {
      lit.cards.add(each[end]);
      lit.tags.set(each[end], [...(lit.tags.get(each[end]) ?? []), { kind, sites: each.sites }]);
      if (index < MOST_ARROWS && !isJoined(each)) lit.arrows.push({ ...each, kind });
    });
  }
  const passing = [...scene.lines.values()].filter((each) => stopsOf(each).includes(folder));
  passing.forEach((each) => lit.gates.add(each.id));
  lit.hasStrand = (id) => lit.gates.has(id);
  passing.flatMap(stopsOf).forEach((stop) => lit.cards.add(stop));
  return true;
}

function stopsOf({ starts, legs }) {
  return [...starts, ...legs.flat()];
}

function lightLines(lines, lit) {
  for (const each of lines) {
    lit.gates.add(each.id);
    stopsOf(each).forEach((stop) => lit.cards.add(stop));
  }
  lit.hasStrand = (id) => lit.gates.has(id);
}

function line(scene, id, lit) {
  const found = scene.lines.get(id);
  if (!found) return false;
  if (found.entrances.length === 1) return entrance(scene, found.entrances[0], lit);
  lit.selected = `gate ${id}`;
  lightLines([found], lit);
  found.entrances.forEach((each) => lit.cards.add(scene.entrances.get(each).component));
  return true;
}

function entrance(scene, id, lit) {
  const found = scene.entrances.get(id);
  if (!found) return false;
  const own = scene.lineOf.get(id);
  const legs = found.stops.map((to, index) => ({ from: found.stops[index - 1] ?? null, to }));
  const isLeg = (from, to) => legs.some((leg) => leg.from === from && leg.to === to);
  const isDrawn = ({ from, to }) =>
    scene.drawing.tracks.some(
      (track) => track.source === from && track.target === to && track.lines.includes(own?.id),
    );
  lit.selected = `gate ${own?.id}`;
  lit.gates.add(own?.id);
  [found.component, ...found.route].forEach((folder) => lit.cards.add(folder));
  found.controls.forEach((control) => lit.identifiers.add(control.identifier));
  lit.hasStrand = (lineId, track) => lineId === own?.id && isLeg(track.source, track.target);
  const aside = found.hops.filter((hop) => !isLeg(hop.from, hop.to)).slice(0, MOST_ARROWS);
  lit.arrows.push(
    ...aside.map((hop) => ({ ...hop, kind: "out" })),
    ...legs
      .filter((leg) => own && !isDrawn(leg))
      .map((leg) => ({ ...leg, kind: "leg", line: own })),
  );
  return true;
}

function edge(scene, from, lit) {
  const { to } = place.query;
  lit.cards.add(from).add(to);
  lit.arrows.push({ from, to, kind: "out", isSelected: true });
  return scene.components.has(from) && scene.components.has(to);
}

function rule(scene, address, lit) {
  const mark = scene.marks.get(address);
  if (!mark) return false;
  lit.selected = `card ${mark.component}`;
  lit.cards.add(mark.component);
  lit.identifiers.add(mark.label);
  const meets = (id) => scene.entrances.get(id).controls.some((c) => c.invariant === address);
  lightLines(
    [...scene.lines.values()].filter((each) => each.entrances.some(meets)),
    lit,
  );
  return true;
}

export function crossingsOf({ map }, level) {
  return map.crossings.filter((each) => each.entering === level || each.reached === level);
}

function trust(scene, level, lit) {
  for (const crossing of crossingsOf(scene, level)) {
    lit.cards.add(crossing.component);
    lit.identifiers.add(crossing.identifier);
  }
  const has = (id) => scene.entrances.get(id).trust === level;
  lightLines(
    [...scene.lines.values()].filter((each) => each.entrances.some(has)),
    lit,
  );
  return true;
}

function gaps(scene, _, lit) {
  lightLines(
    [...scene.lines.values()].filter((each) => each.gaps),
    lit,
  );
  return true;
}
