import { snapshot } from "../data.js";
import { h } from "../dom.js";
import {
  badge,
  card,
  empty,
  facts,
  filtered,
  filters,
  invariantLink,
  older,
  orNoMatch,
  prose,
  recordLink,
  sites,
  time,
  toneOf,
} from "../pieces.js";
import { place } from "../place.js";

const VERDICTS = ["fail", "not run", "pass"];

export function query() {
  return snapshot ? {} : { limit: place.query.limit };
}

export function render({ runs, hasMore }) {
  if (!runs.length) return empty("No run is recorded", "`coherence run` records one.");
  const valuesOf = { verdict: worst, agent: (run) => run.agent };
  const choices = { verdict: runs.map(worst), agent: runs.map(valuesOf.agent) };
  return [
    filters("Search runs", choices),
    orNoMatch(filtered(runs, valuesOf).map((run) => (run.kind ? refutation : checks)(run))),
    older(hasMore, !snapshot, runs.length),
  ];
}

function worst(run) {
  return run.kind ?? VERDICTS.find((verdict) => run.invariants.some((e) => e.verdict === verdict));
}

function heading(run) {
  const commit = run.commit ? ` on ${run.commit.slice(0, 8)}${run.dirty ? " with edits" : ""}` : "";
  const took = run.latency ? `, ${Math.round(run.latency)} ms` : "";
  const who = run.agent === run.session ? run.agent : `${run.agent} in ${run.session}`;
  const meta = [who + commit + took, run.work && [", for ", recordLink(run.work)]];
  return { id: `${run.at} ${run.session}`, title: time(run.at), meta };
}

function checks(run) {
  const having = (verdict) => run.invariants.filter((each) => each.verdict === verdict);
  const marks = VERDICTS.filter((verdict) => having(verdict).length).map((verdict) =>
    badge(verdict, `${having(verdict).length} ${verdict}`),
  );
  const entry = (each) =>
    h(
      "li",
      badge(each.verdict),
      " ",
      invariantLink(`${each.component}/${each.name}`),
      " ",
      h("span.quiet", prose(each.reason)),
      sites(each.bypasses),
    );
  const [failed, notRun, passed] = VERDICTS.map(having);
  return card(
    { ...heading(run), marks, tone: toneOf(worst(run)) },
    h("ul.sites", [...failed, ...notRun].map(entry)),
    passed.length > 0 &&
      h("details.more", h("summary", "What passed"), h("ul.sites", passed.map(entry))),
  );
}

function refutation(run) {
  const isCaught = run.verdict === "fail";
  const mark = isCaught
    ? badge("pass", "its test caught a break")
    : badge("not run", "its test did not catch a break");
  return card(
    { ...heading(run), marks: mark },
    facts({
      Invariant: invariantLink(`${run.component}/${run.name}`),
      Break: run.broke,
      Result: run.reason,
    }),
  );
}
