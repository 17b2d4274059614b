// The geometry of tracks and arrows.

const RADIUS = 11;
const SIDES = [
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
];
const SAMPLES = 20;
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

/**
 * The shortest curve between two boxes that passes beneath the fewest of `others`.
 * `shift` keeps apart the two that join a pair both ways.
 */
export function curve(from, to, shift, others) {
  if (to.role === "rail" && from.x > to.x + to.width && from.y < to.y) {
    return `M${from.x + from.width / 2},${from.y + from.height}V${railLevel(to) - 4}`;
  }
  const candidates = SIDES.flatMap((leaving) =>
    SIDES.map((arriving) => {
      const [start, end] = [port(from, leaving, shift), port(to, arriving, shift)];
      const reach = Math.min(140, 20 + distance(start, end) / 3);
      const points = [start, along(start, leaving, reach), along(end, arriving, reach), end];
      const crowding = (Math.abs(leaving[0]) + Math.abs(arriving[0])) * 40; // Tracks use the sides.
      return { points, cost: costOf(points, others) + crowding };
    }),
  );
  const [start, ...rest] = candidates.reduce((a, b) => (b.cost < a.cost ? b : a)).points;
  return `M${start}C${rest.join(" ")}`;
}

export function railLevel({ y }) {
  return y + 15;
}

function port({ x, y, width, height }, [dx, dy], shift) {
  return [
    x + (width * (1 + dx)) / 2 + (dy ? 3 * shift : 0),
    y + (height * (1 + dy)) / 2 + (dx ? shift : 0),
  ];
}

function costOf(points, boxes) {
  let [cost, last] = [0, points[0]];
  for (let step = 1; step <= SAMPLES; step++) {
    const [t, u] = [step / SAMPLES, 1 - step / SAMPLES];
    const weights = [u ** 3, 3 * u * u * t, 3 * u * t * t, t ** 3];
    const [x, y] = [0, 1].map((axis) =>
      points.reduce((sum, p, i) => sum + p[axis] * weights[i], 0),
    );
    const holds = (box) =>
      x > box.x && x < box.x + box.width && y > box.y && y < box.y + box.height;
    cost += distance(last, [x, y]) * (step < SAMPLES && boxes.some(holds) ? 8 : 1);
    last = [x, y];
  }
  return cost;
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
