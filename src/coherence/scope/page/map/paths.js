// The geometry of tracks and arrows.

const RADIUS = 11;
const TUCK = 8; // A track runs on beneath a card, so that it meets a rounded corner too.

/** A right-angled path, moved sideways by `offset`, with its corners rounded. */
export function strand(given, offset) {
  const points = given.filter((at, i) => i === 0 || distance(at, given[i - 1]) > 0);
  const headings = points.slice(1).map((at, i) => heading(points[i], at));
  const moved = points.map(([x, y], i) => {
    const [before, after] = [headings[i - 1] ?? headings[0], headings[i] ?? headings[i - 1]];
    const share = offset / (1 + before[0] * after[0] + before[1] * after[1] || 1);
    return [x - (before[1] + after[1]) * share, y + (before[0] + after[0]) * share];
  });
  const corners = moved.slice(1, -1).map((at, i) => {
    const radius = Math.min(RADIUS, distance(moved[i], at) / 2, distance(at, moved[i + 2]) / 2);
    return `L${along(at, headings[i], -radius)}Q${at} ${along(at, headings[i + 1], radius)}`;
  });
  const [first, last] = [moved[0], moved.at(-1)];
  return `M${along(first, headings[0], -TUCK)}${corners.join("")}L${along(last, headings.at(-1), TUCK)}`;
}

/** A small triangle where a track arrives. */
export function arrival(points) {
  const [[x, y], [dx]] = [points.at(-1), heading(points.at(-2), points.at(-1))];
  return `M${x},${y}l${-7 * dx},-3.5v7z`;
}

/** A curve between two boxes. `shift` keeps apart the two that join a pair both ways. */
export function curve(from, to, shift) {
  const middle = (box) => box.y + box.height / 2 + shift;
  if (to.role === "rail" && from.x > to.x + to.width) {
    const x = from.x + from.width / 2;
    return `M${x},${from.y + from.height}V${to.y + to.height / 2 - 4}`;
  }
  const [y1, y2] = [middle(from), middle(to)];
  const isOnward = to.x >= from.x + from.width + 20;
  const isBack = to.x + to.width + 20 <= from.x;
  if (isOnward || isBack) {
    const [x1, x2] = isOnward ? [from.x + from.width, to.x] : [from.x, to.x + to.width];
    return `M${x1},${y1}C${(x1 + x2) / 2},${y1} ${(x1 + x2) / 2},${y2} ${x2},${y2}`;
  }
  const [x1, x2] = [from.x + from.width, to.x + to.width];
  const bulge = Math.max(x1, x2) + Math.min(70, 26 + Math.abs(y2 - y1) / 8);
  return `M${x1},${y1}C${bulge},${y1} ${bulge},${y2} ${x2},${y2}`;
}

function distance([x1, y1], [x2, y2]) {
  return Math.hypot(x2 - x1, y2 - y1);
}

function heading(from, to) {
  const length = distance(from, to) || 1;
  return [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
}

function along([x, y], [dx, dy], length) {
  return [x + dx * length, y + dy * length];
}
