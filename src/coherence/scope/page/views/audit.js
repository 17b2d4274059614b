import { h } from "../dom.js";
import { badge, counted, empty, filters, older, orNoMatch, prose, table, time } from "../pieces.js";
import { here, place } from "../place.js";

const TOOLS = ["shell", "write", "read", "other", "permission"];
const MARKS = { denied: "fail", lost: "not run", granted: "frozen" };
const COLUMNS = {
  Time: (entry) => h("span.quiet", { title: `Entry ${entry.seq}` }, time(entry.at)),
  Decision: decision,
  Call: (entry) => h("div", h("span.quiet", `${entry.tool} `), h("code", entry.subject)),
  Rule: (entry) => entry.rule && h("a.site", { href: here({ rule: entry.rule }) }, entry.rule),
  Score: (entry) => (entry.score === null ? "" : String(entry.score)),
  Who: (entry) => [
    `${entry.host} ${entry.agent} `,
    entry.host &&
      h("a.site", { href: here({ session: entry.session }) }, entry.session.slice(0, 8)),
  ],
};

export function query() {
  const { q, decision, tool, session, rule, limit } = place.query;
  return { q, decision, tool, session, rule, limit };
}

export function render({ entries, hasMore, decisions, week, chain, verified }) {
  if (!chain.entries && chain.ok) {
    return empty("No call is logged", "The hooks log each one: `coherence hooks install`.");
  }
  return [
    !chain.ok &&
      h(
        "section.notice",
        { role: "alert" },
        h("h2", "The chain is broken"),
        chain.faults.slice(0, 5).map((fault) => h("p", fault.what)),
        h("p", prose("`coherence audit verify` checks the whole log.")),
      ),
    trend(week, chain, verified),
    filters("Search the log", { decision: decisions, tool: TOOLS, session: [], rule: [] }),
    orNoMatch(
      entries,
      table(COLUMNS, entries, (entry) => entry.seq),
    ),
    older(hasMore, true, entries.length),
  ];
}

function decision(entry) {
  if (entry.decision === "allowed" && entry.waiver) {
    return [badge("frozen", "let through"), h("p.quiet", `by ${entry.waiver}`)];
  }
  const mark = badge(MARKS[entry.decision] ?? "", entry.decision);
  return [mark, entry.waiver && h("p.quiet", entry.waiver)];
}

function trend({ now, before, days }, chain, verified) {
  const figure = (label, key) =>
    h(
      "div",
      h("p.quiet", label),
      h("strong", now[key]?.toLocaleString("en") ?? "–"),
      h(
        "p.quiet",
        before.calls > 0 && `${before[key]?.toLocaleString("en") ?? "–"} the week before`,
      ),
    );
  const which = chain.entries < verified ? "" : "last ";
  return h(
    "section.card.week",
    h(
      "header",
      h("h2", "The last 7 days"),
      h(
        "span.meta",
        chain.ok &&
          badge("pass", `chain whole: ${which}${counted(chain.entries, "entry", "entries")}`),
      ),
    ),
    h(
      "div.figures",
      figure("Sessions", "sessions"),
      figure("Calls", "calls"),
      figure("Denied", "denied"),
      figure("Let through", "waived"),
      figure("Mean score", "score"),
      bars(days),
    ),
  );
}

function bars(days) {
  const most = Math.max(1, ...days.map(({ tally }) => tally.calls));
  const part = (kind, count) =>
    count > 0 && h("i", { class: kind, style: { height: `${(40 * count) / most}px` } });
  const bar = ({ day, tally }) =>
    h(
      "div",
      { key: day, title: `${day}: ${counted(tally.calls, "call")}, ${tally.denied} denied` },
      part("denied", tally.denied),
      part("allowed", tally.calls - tally.denied),
      h("span.quiet", new Date(`${day}T12:00`).toLocaleDateString(undefined, { weekday: "short" })),
    );
  return h("div.bars", days.map(bar));
}
