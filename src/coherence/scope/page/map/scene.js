// The server's answer, with what the drawing and the inspector look up in it.

const scenes = new WeakMap();

export function indexed(data) {
  if (!scenes.has(data)) scenes.set(data, index(data));
  return scenes.get(data);
}

function index({ map, drawing, invariants }) {
  const by = (key, items) => new Map(items.map((each) => [each[key], each]));
  drawing.gates.sort((a, b) => a.y - b.y);
  const lines = drawing.gates.map((gate, index) => Object.assign(gate.line, { number: index + 1 }));
  const rules = by("address", invariants);
  const marks = by("invariant", map.identifiers);
  const listedAt = ({ folder, invariants: stated }) =>
    invariants.filter(({ address }) =>
      marks.has(address) ? marks.get(address).component === folder : stated.includes(address),
    );
  const bypasses = (component) => listedAt(component).flatMap((each) => each.bypasses).length;
  const broken = map.components.filter((each) => each.standing === "broken");
  return {
    map,
    drawing,
    rules,
    components: by("folder", map.components),
    entrances: by("id", map.entrances),
    identifiers: by("label", map.identifiers),
    marks,
    cards: by("folder", drawing.cards),
    lines: by("id", lines),
    lineOf: new Map(lines.flatMap((line) => line.entrances.map((id) => [id, line]))),
    breaches: breaches(map, rules),
    worst: broken.sort((a, b) => bypasses(b) - bypasses(a))[0]?.folder,
  };
}

/** Each bypass that is made from another component than the one that holds its rule. */
function breaches({ components, identifiers }, rules) {
  const deepestFirst = components.map((each) => each.folder).sort((a, b) => b.length - a.length);
  const holder = (file) => deepestFirst.find((folder) => file.startsWith(`${folder}/`)) ?? ".";
  return identifiers.flatMap(({ label, invariant, component }) => {
    const from = new Set(rules.get(invariant).bypasses.map(({ file }) => holder(file)));
    from.delete(component);
    return [...from].map((folder) => ({ from: folder, to: component, label, kind: "breach" }));
  });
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
