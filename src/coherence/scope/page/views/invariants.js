import { h } from "../dom.js";
import {
  badge,
  card,
  counted,
  empty,
  facts,
  filtered,
  filters,
  orNoMatch,
  problems,
  prose,
  site,
  sites,
  time,
  toneOf,
} from "../pieces.js";

const GRADES = {
  "visibility-choked": "the compiler refuses a reference from outside",
  "closure-choked": "the language keeps it local to one function",
  "reference-choked": "no reference goes around the chokepoint",
  frozen: "no bypass beyond those in the baseline",
};
const REFUTATIONS = {
  automatic: "The check caught a bypass that was planted to try it",
  "refused by the language": "The language itself refused a planted bypass",
  missing: "The check has not been seen to catch a bypass",
};
const LACKS = {
  enforcement: "a chokepoint or a test",
  refutation: "proof that its check can fail",
  kinds: "its kinds",
  checklist: "answers to its checklist",
};

export function render(data) {
  const all = data.invariants;
  if (!all.length) {
    const hint = "`coherence init` proposes rules from the code as it stands.";
    return [problems(data.problems), empty("No invariant is declared", hint)];
  }
  const valuesOf = { outcome: (each) => each.outcome, component: (each) => each.component };
  const components = [...new Set(all.map(valuesOf.component))].sort();
  const choices = { outcome: all.map(valuesOf.outcome), component: components.slice(0, 12) };
  return [
    problems(data.problems),
    filters("Search invariants", choices),
    orNoMatch(filtered(all, valuesOf).map(invariant)),
  ];
}

function invariant(each) {
  const heading = { id: each.address, title: each.name, tone: toneOf(each.outcome) };
  const answer = ({ shape, declared_as: name, dismissed }) =>
    h("li", h("code", shape), name ? ` is declared as ${name}` : ` is dismissed: ${dismissed}`);
  const answers = [
    each.unanswered.map((shape) => h("li", h("code", shape), " is unanswered")),
    each.checklist.map(answer),
  ].flat();
  const shapes = `${each.checklist.length} of ${answers.length} answered`;
  return card(
    { ...heading, marks: badge(each.outcome), meta: site(each) },
    h("p.lead", prose(each.sentence)),
    facts({
      ...evidence(each),
      State: each.state + (each.lacks.length ? `. It lacks ${lacking(each)}` : ""),
      Refutation: each.refuted
        .map((note) => h("p", `${note.broke} → ${note.result} (${note.date})`))
        .concat(each.refutation ? [h("p", REFUTATIONS[each.refutation] ?? each.refutation)] : []),
      "Relied on by":
        each.reliance.length > 0 &&
        h(
          "details.more",
          h("summary", counted(each.reliance.length, "use")),
          sites(each.reliance, 50),
        ),
      Checklist:
        answers.length > 0 &&
        h(
          "details.more",
          h("summary", `${shapes}, for ${each.kinds?.join(", ")}`),
          h("ul.sites", answers),
        ),
    }),
  );
}

function lacking(each) {
  return each.lacks.map((part) => LACKS[part] ?? part).join(", and ");
}

/** The facts that say whether it holds. The map's inspector shows them too. */
export function evidence(each) {
  const doors = each.chokepoints.flatMap((door) => [" or ", h("code", door)]).slice(1);
  return {
    Bypasses: each.bypasses.length > 0 && sites(each.bypasses),
    Fix: each.remedy && each.remedy[0].toUpperCase() + each.remedy.slice(1),
    Possible: each.possible.length > 0 && sites(each.possible, 3),
    Frozen: each.frozen.length > 0 && sites(each.frozen, 3),
    Why: each.because && prose(each.because),
    Rule: each.protects && ["Reach ", h("code", each.protects), " only through ", doors],
    Test: each.via && [h("code", each.via), each.over && `, over ${each.over}`],
    Crossing: each.crossing && `${each.crossing.entering} → ${each.crossing.reached}`,
    Verdict: each.checks.map(check),
  };
}

function check({ verdict, grade, reason, recordedAt, unrefuted }) {
  return h(
    "p",
    badge(verdict),
    " ",
    GRADES[grade] ? `${grade}: ${GRADES[grade]}` : prose(reason),
    recordedAt && h("span.quiet", " Its test last ran ", time(recordedAt)),
    unrefuted && h("span.quiet", "; ", prose(unrefuted)),
  );
}
