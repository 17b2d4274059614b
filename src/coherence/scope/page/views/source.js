// The lines around a site, over whichever view is open.

import { ask, snapshot } from "../data.js";
import { h } from "../dom.js";
import { answered, reveal } from "../pieces.js";
import { go, here, place } from "../place.js";

export function render() {
  const [, file, line] = place.query.source?.match(/^(.*):(\d+)$/s) ?? [];
  if (!file) return null;
  const close = () => go(here({ source: "" }), { replace: true });
  const props = {
    key: place.query.source,
    "aria-label": "Source",
    after: (node) => node.open || node.showModal(),
    onclose: close,
    onclick: (event) => event.target === event.currentTarget && event.target.close(),
  };
  const row = ([number, text]) => {
    const isSite = number === Number(line);
    const after = (node) => reveal(node, isSite, "center");
    return h(
      "div",
      { key: number, "aria-current": isSite, after },
      h("i", number),
      h("code", text),
    );
  };
  const onclick = (event) => event.target.closest("dialog").close();
  const answer = snapshot ? held(file, Number(line)) : ask("source", { file, line });
  return h(
    "dialog.source",
    props,
    h("header", h("h2", `${file}:${line}`), h("button.button", { onclick }, "Close")),
    answered(answer, ({ lines }) => h("div.lines", { tabindex: 0 }, lines.map(row))),
  );
}

function held(file, line) {
  const all = Object.hasOwn(snapshot.lines, file) ? snapshot.lines[file] : {};
  if (!(line in all)) return { error: "This snapshot does not hold these lines." };
  let [first, last] = [line, line];
  while (first - 1 in all) first--;
  while (last + 1 in all) last++;
  const numbers = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  return { data: { lines: numbers.map((number) => [number, all[number]]) } };
}
