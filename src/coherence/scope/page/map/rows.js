// The lists that the inspector's panels are made of.

import { h } from "../dom.js";
import { badge, counted, sites, some } from "../pieces.js";
import { chip, guarding } from "./marks.js";
import { select } from "./selection.js";

export function section(title, all, item, most = 5) {
  return (
    all.length > 0 &&
    h(
      "section",
      { key: title },
      h("h3", title, h("span", all.length)),
      some("ul.rows", all, item, most),
    )
  );
}

export function row(href, main, aside, ...below) {
  return h("li", h("a", { href }, h("span.main", main), h("span.aside", aside)), below);
}

export function folderName(folder) {
  return folder === "." ? "top folder" : folder;
}

export function entranceRow(each) {
  return row(select({ entrance: each.id }), each.name, guarding([each]));
}

export function ruleRow(scene, each, aside = badge(each.outcome)) {
  const mark = scene.marks.get(each.address);
  return row(
    select({ rule: each.address }),
    [mark && chip(mark), " ", each.name],
    aside,
    each.bypasses.length > 0 && sites(each.bypasses, 3),
  );
}

export function interfaceRow(each, text, within = {}) {
  const note = each.resolved === false ? ", provisional" : "";
  const noun = each.kind === "fetch" ? "fetch" : "site";
  const count = counted(each.sites, noun, noun === "fetch" ? "fetches" : "sites");
  return row(select({ ...within, from: each.from, to: each.to }), text, count + note);
}
