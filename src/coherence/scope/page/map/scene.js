// The server's answer, with what the drawing and the inspector look up in it.

const scenes = new WeakMap();

export function indexed(data) {
  if (!scenes.has(data)) scenes.set(data, index(data));
  return scenes.get(data);
}

function index({ map, drawing, invariants }) {
  const by = (key, items) => new Map(items.map((each) => [each[key], each]));
  const lines = drawing.gates.map((gate) => gate.line);
  const rules = by("address", invariants);
  const bypasses = (component) =>
    component.invariants.reduce((sum, id) => sum + (rules.get(id)?.bypasses.length ?? 0), 0);
  const broken = map.components.filter((each) => each.standing === "broken");
  return {
    map,
    drawing,
    rules,
    components: by("folder", map.components),
    entrances: by("id", map.entrances),
    identifiers: by("label", map.identifiers),
    marks: by("invariant", map.identifiers),
    cards: by("folder", drawing.cards),
    lines: by("id", lines),
    lineOf: new Map(lines.flatMap((line) => line.entrances.map((id) => [id, line]))),
    worst: broken.sort((a, b) => bypasses(b) - bypasses(a))[0]?.folder,
  };
}

export function callers({ map }, folder) {
  return map.interfaces.filter((each) => each.to === folder).sort(heaviestFirst);
}

export function callees({ map }, folder) {
  return map.interfaces.filter((each) => each.from === folder).sort(heaviestFirst);
}

export function heaviestFirst(a, b) {
  return b.sites - a.sites;
}

/** A folder's last part, and what comes before it. */
export function nameOf(component) {
  const { folder, title, spec } = component;
  if (folder === ".") return { name: spec ? title : "top folder", above: "" };
  const cut = folder.lastIndexOf("/") + 1;
  return { name: folder.slice(cut), above: folder.slice(0, cut) };
}
