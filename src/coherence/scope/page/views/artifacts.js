import { h } from "../dom.js";
import {
  badge,
  empty,
  filtered,
  filters,
  orNoMatch,
  problems,
  prose,
  some,
  table,
  time,
} from "../pieces.js";

const OFF = "`features.freshness` is off, so agents' reads and writes are not followed.";

const COLUMNS = {
  Artifact: (row) => h("div.marks", h("span.site.path", row.path), row.strict && badge("strict")),
  Version: (row) => (row.version ? h("span.site", short(row.version)) : badge("broken", "deleted")),
  "Last change": (row) => [
    h("div", row.lastWriter ? who(row.lastWriter) : "Outside any agent"),
    row.changedAt && h("div.quiet", time(row.changedAt)),
  ],
  "Read by": (row) =>
    row.readers.length
      ? some(
          "ul.sites",
          [...row.readers].sort((a, b) => b.stale - a.stale),
          reader,
          4,
        )
      : h("span.quiet", "No agent in the last day"),
};

export function render(data) {
  const rows = filtered(data.artifacts, { state });
  return [
    problems(data.problems),
    data.isOff && h("p.notice", prose(OFF)),
    data.artifacts.length
      ? [
          filters("Search artifacts and sessions", { state: data.artifacts.map(state) }),
          orNoMatch(
            rows,
            table(COLUMNS, rows, (row) => row.path),
          ),
        ]
      : empty(
          "No artifact is tracked",
          "Plans, specs and instruction files appear here. `coherence track` adds others.",
        ),
  ];
}

function state({ readers }) {
  if (!readers.length) return "unread";
  return readers.some((each) => each.stale) ? "stale" : "current";
}

function reader(each) {
  const saw = each.seen ? ` saw ${short(each.seen)}` : " has not seen all of it";
  return h(
    "li",
    each.stale ? badge("deviated", "stale") : badge("pass", "current"),
    " ",
    who(each),
    each.stale && h("span.quiet", saw),
  );
}

function who({ id, name }) {
  const kind = ["main", "library"].includes(name) ? "Session" : `${name} subagent`;
  const isUuid = /^[0-9a-f]{8}-[0-9a-f-]{27}$/.test(id);
  return [`${kind} `, h("span.site", { title: id }, isUuid ? id.slice(0, 13) : id)];
}

function short(version) {
  return version.slice(0, 8);
}
