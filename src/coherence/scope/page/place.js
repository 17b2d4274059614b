// Where the reader is, such as `#structure?component=api`. Whatever a link should restore is here.

import { start } from "./data.js";

export const place = { view: "", query: {} };
let onChange = () => {};

export function follow(listener) {
  onChange = listener;
  addEventListener("popstate", read);
  addEventListener("hashchange", read);
  read();
}

function read() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  place.view = start.tabs.some((tab) => tab.key === view) ? view : start.tabs[0].key;
  place.query = Object.fromEntries(new URLSearchParams(query));
  onChange();
}

export function link(view, query = {}) {
  const text = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#${view}${text && "?"}${text.replaceAll("%2F", "/")}`;
}

/** A link to this same place, with some of its query changed. An empty value takes one out. */
export function here(changes) {
  return link(place.view, { ...place.query, ...changes });
}

export function go(href, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", href);
  read();
}

/** For a change that is no part of the place. */
export function redraw() {
  onChange();
}
