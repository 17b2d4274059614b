import { h } from "../dom.js";
import {
  badge,
  card,
  counted,
  empty,
  facts,
  filtered,
  orNoMatch,
  problems,
  prose,
  searchBox,
  table,
  time,
} from "../pieces.js";
import { here, link, place } from "../place.js";

const PARTS = { "": "Concepts", undefined: "Undefined terms", own: "Coherence's terms" };
const DECLARE = '`coherence lexicon propose declare <term> --definition "<meaning>"` defines one.';
const COLUMNS = {
  Term: (row) => h("strong", row.term),
  Files: (row) => row.files.toLocaleString("en"),
  "Such as": (row) => row.examples.map((path) => h("div.site.path", path)),
};

export function render(data) {
  const part = Object.hasOwn(PARTS, place.query.part ?? "") ? (place.query.part ?? "") : "";
  const counts = {
    "": data.concepts.length,
    undefined: data.survey?.fault ? null : data.survey?.total,
    own: data.own.length,
  };
  const choice = ([key, title]) =>
    h(
      "a.choice",
      { key, href: here({ part: key, id: "" }), "aria-current": key === part },
      title,
      counts[key] != null && ` ${counts[key].toLocaleString("en")}`,
    );
  const content = { "": concepts, undefined: terms, own };
  return [
    problems(data.problems),
    h(
      "div.filters",
      searchBox("Search the lexicon"),
      h("span.choices", { role: "group", "aria-label": "part" }, Object.entries(PARTS).map(choice)),
    ),
    content[part](data),
  ];
}

function concepts({ concepts: all, rejected }) {
  if (!all.length && !rejected.length) {
    return empty("No concept is declared", `Begin with the undefined terms. ${DECLARE}`);
  }
  const outright = filtered(rejected);
  const heading = { id: "(rejected)", title: "Rejected, with no concept in their place" };
  return orNoMatch([
    ...filtered(all).map((each) => concept(each, "")),
    ...(outright.length ? [card(heading, facts({ Rejected: outright.map(rejection) }))] : []),
  ]);
}

function own(data) {
  return [
    h("p.quiet", "These explain what Coherence says. They bind none of the project's text."),
    orNoMatch(filtered(data.own).map((each) => concept(each, "own"))),
  ];
}

function concept(each, part) {
  const address = (id) => link("lexicon", { part, id });
  const mention = ({ text, concept: id }, index) => [
    index > 0 && ", ",
    id ? h("a", { href: address(id) }, text) : text,
  ];
  const marks = each.protected && badge("protected");
  return card(
    { id: each.name, title: each.name, marks, href: address(each.name) },
    h("p.lead", prose(each.definition)),
    facts({
      "Also called": each.aliases.join(", "),
      Instances: each.instances.join(", "),
      Rejected: each.rejected.map(rejection),
      Related: each.related.map(mention),
      "Distinct from": each.distinct.map(mention),
    }),
  );
}

function rejection({ name, because, isChecked }) {
  return h(
    "p",
    h("s", name),
    because && [" ", prose(because)],
    !isChecked && h("span.quiet", " (not looked for)"),
  );
}

function terms({ survey }) {
  if (!survey) return h("p.waiting", "Reading the project for its terms…");
  if (survey.fault) return h("p.notice", { role: "alert" }, prose(survey.fault));
  if (!survey.terms.length) return empty("No term recurs without a definition");
  const rows = filtered(survey.terms);
  const top = survey.total > survey.terms.length ? `The top ${survey.terms.length} of ` : "";
  const count = `${top}${counted(survey.total, "recurring term")}, as of `;
  return [
    h("p.quiet", count, time(survey.at), ". ", prose(DECLARE)),
    orNoMatch(
      rows,
      table(COLUMNS, rows, (row) => row.term),
    ),
  ];
}
