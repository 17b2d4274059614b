import { h } from "../dom.js";
import {
  badge,
  card,
  counted,
  facts,
  filtered,
  filters,
  invariantLink,
  orNoMatch,
  problems,
  prose,
  recordLink,
  signOf,
  site,
  time,
  toneOf,
} from "../pieces.js";
import { link } from "../place.js";

export function render(data) {
  const state = (each) => each.state;
  return [
    problems(data.problems),
    filters("Search practices", { state: data.practices.map(state) }),
    orNoMatch(filtered(data.practices, { state }).map(practice)),
  ];
}

function practice(each) {
  const step = ({ text, leaves }) =>
    h("li", prose(text), leaves && h("span.quiet", ` Leaves ${leaves}`));
  const steps = h("ol", each.steps.map(step));
  const departures = each.enactments.flatMap((enactment) =>
    enactment.steps
      .filter(({ how }) => how.result !== "done")
      .map(({ text, how }) =>
        h(
          "p",
          badge(how.result),
          " ",
          prose(text),
          " ",
          h("span.quiet", how.because),
          " ",
          recordLink(enactment.id),
        ),
      ),
  );
  const heading = { id: each.id, title: each.name, marks: badge(each.state) };
  return card(
    { ...heading, meta: each.file ? site(each) : "Comes with Coherence" },
    h("p.lead", prose(each.sentence)),
    facts({
      When: h(
        "div.marks",
        each.triggers.map((trigger) => h("code", trigger)),
      ),
      Steps: each.file
        ? each.steps.length > 0 && steps
        : h("details.more", h("summary", counted(each.steps.length, "step")), steps),
      Pitfalls: each.file && each.pitfalls.map((text) => h("p", prose(text))),
      Keeps: each.invariants.map((address) => h("p", invariantLink(address))),
      Why: each.because,
      Followed: each.enacted ? adherence(each) : each.file && "Not enacted yet",
      Departures: departures.reverse(),
      Amendments: each.amendments.map((decision) =>
        h(
          "p",
          `${decision.because} `,
          h("span.quiet", time(decision.at)),
          " ",
          recordLink(decision.id),
        ),
      ),
    }),
  );
}

/** A column for each enactment, oldest first, and a cell for each of its steps. */
function adherence({ enactments, enacted }) {
  const results = enactments.flatMap((each) => each.steps.map(({ how }) => how.result));
  const done = results.filter((result) => result === "done").length;
  const cell = ({ text, how }) =>
    h("i", { class: toneOf(how.result), title: `${how.result}: ${text}` }, signOf(how.result));
  const column = ({ id, at, agent, steps }) =>
    h("a", { href: link("journal", { id }), "aria-label": `${agent}, ${at}` }, steps.map(cell));
  const among = enacted > enactments.length ? `the last ${enactments.length} of ` : "";
  return [
    h(
      "p",
      `${done} of ${counted(results.length, "step")} done, in ${among}`,
      counted(enacted, "enactment"),
    ),
    h("div.adherence", enactments.map(column)),
  ];
}
