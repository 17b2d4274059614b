// Pan and zoom. Until the reader moves it, the camera keeps the whole map in view.

import { h } from "../dom.js";

const MARGIN = { side: 22, top: 44, bottom: 20 };
const READABLE = 0.8; // It opens no smaller than this for the sake of the map's height.
const [SMALLEST, LARGEST] = [0.1, 2.5];
const STEPS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const view = { x: 0, y: 0, scale: 1, isMoved: false };
const resizes = new ResizeObserver(() => show());
const pointers = new Map();
let frame,
  size,
  wanted,
  travelled = 0;

export function viewport(drawing, content) {
  const after = (node) => {
    if (node !== frame) {
      resizes.disconnect();
      resizes.observe((frame = node));
      node.addEventListener("wheel", onWheel, { passive: false });
      node.addEventListener("click", (event) => travelled > 5 && event.preventDefault(), true);
      node.addEventListener("focusin", ({ target }) => {
        if (target.matches(".plane :focus-visible")) bringIntoView(target);
      });
    }
    size = drawing;
    show();
    const selected = node.querySelector(".selected");
    if (selected && selected !== wanted) bringIntoView(selected);
    wanted = selected;
  };
  const label = "Arrow keys move the map, + and - zoom, and 0 fits it";
  const events = { onpointerdown, onpointermove, onpointerup, onpointercancel: onpointerup };
  return h(
    "div.viewport",
    { tabindex: 0, role: "group", "aria-label": label, after, ...events, ondragstart: () => false },
    h("div.plane", content),
  );
}

export function fit() {
  frameAll(SMALLEST);
  show();
}

export function zoom(factor, x = frame.clientWidth / 2, y = frame.clientHeight / 2) {
  const scale = Math.min(LARGEST, Math.max(SMALLEST, view.scale * factor));
  const ratio = scale / view.scale;
  view.scale = scale;
  pan((x - view.x) * (1 - ratio), (y - view.y) * (1 - ratio));
}

export function onKey(event) {
  if (!frame?.isConnected) return;
  if (event.key in STEPS) pan(...STEPS[event.key].map((step) => step * 80));
  else if (event.key === "+" || event.key === "=") zoom(1.25);
  else if (event.key === "-") zoom(0.8);
  else if (event.key === "0") fit();
  else return;
  event.preventDefault();
}

/** For a different map, as after a folder is opened. */
export function release() {
  view.isMoved = false;
}

function frameAll(smallest) {
  const width = frame.clientWidth - 2 * MARGIN.side;
  const height = frame.clientHeight - MARGIN.top - MARGIN.bottom;
  const byWidth = Math.max(width / size.width, Math.min(smallest, 0.45));
  view.scale = Math.min(1.2, byWidth, Math.max(height / size.height, smallest));
  view.x = MARGIN.side + Math.max(0, width - size.width * view.scale) / 2;
  view.y = MARGIN.top + Math.max(0, height - size.height * view.scale) * 0.4;
  view.isMoved = smallest !== READABLE;
}

function show() {
  if (!frame.isConnected) return;
  if (!view.isMoved) frameAll(READABLE);
  frame.firstChild.style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.scale})`;
}

function pan(dx, dy) {
  Object.assign(view, { x: view.x + dx, y: view.y + dy, isMoved: true });
  show();
}

function bringIntoView(node) {
  const [outer, inner] = [frame.getBoundingClientRect(), node.getBoundingClientRect()];
  const needed = (start, end) => {
    if (inner[start] < outer[start]) return outer[start] - inner[start] + 40;
    return inner[end] > outer[end] ? outer[end] - inner[end] - 40 : 0;
  };
  const [dx, dy] = [needed("left", "right"), needed("top", "bottom")];
  if (dx || dy) pan(dx, dy);
}

function zoomAt(factor, { clientX, clientY }) {
  const { left, top } = frame.getBoundingClientRect();
  zoom(factor, clientX - left, clientY - top);
}

function onWheel(event) {
  event.preventDefault();
  const [dx, dy] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? 16 : 1));
  // A pinch on a trackpad arrives as a wheel with Ctrl held.
  if (event.ctrlKey || event.metaKey)
    zoomAt(Math.exp(-Math.max(-25, Math.min(25, dy)) / 100), event);
  else pan(-dx, -dy);
}

function onpointerdown(event) {
  travelled = 0;
  if (event.button === 0) pointers.set(event.pointerId, event);
}

function onpointermove(event) {
  const last = pointers.get(event.pointerId);
  if (!last || !event.buttons) return;
  const other = [...pointers.values()].find((each) => each !== last);
  const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  pointers.set(event.pointerId, event);
  travelled += apart(event, last);
  if (travelled <= 5) return;
  frame.setPointerCapture(event.pointerId);
  if (other) zoomAt(apart(event, other) / (apart(last, other) || 1), other);
  else pan(event.clientX - last.clientX, event.clientY - last.clientY);
}

function onpointerup(event) {
  pointers.delete(event.pointerId);
  setTimeout(() => (travelled = 0));
}
