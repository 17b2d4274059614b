"""The lexicon, the guard and entrances: what asks less, and what only reads differently."""

import json
import re
from contextlib import closing

from support.project import at_a_terminal
from support.session import Session
from support.weakenings import CONFIG, LEXICON, SPEC, ids_in, weakenings

from coherence.enforcement.project import Project
from coherence.weakening.find import find_weakenings
from coherence.workspace.base import resolve_base

OWN = "Your change weakened"


def assert_told(project, cases):
    """Each case has the files before, the files after, and words of the one weakening, if any."""
    for before, after, told in cases:
        project.write(before).commit().write(after)
        with closing(Project(project.root)) as checker:
            found = [each.sentence for each in find_weakenings(checker, resolve_base(project.root))]
            assert checker.problems == ()
        assert len(found) == bool(told) and all(told in each for each in found), (after, found)


def lexicon(*rejected, path=LEXICON, config=None, **fields):
    concept = {"name": "customer", "definition": "Pays.", "rejected": rejected, **fields}
    return {path: {"concepts": [concept]}, CONFIG: config or {}}


def test_rejected_names_are_compared_by_what_they_find(project):
    was, gone = lexicon("patron"), "«patron» is no longer rejected"
    moved = lexicon("patron", path="docs/words.json", config={"lexicon": "docs/words.json"})
    cases = [
        (was, lexicon(), gone),
        (was, {LEXICON: None}, gone),
        (was, lexicon("patrons"), gone),
        (was, lexicon("patron", instances=["Patron"]), gone),
        (was, lexicon("patron", config={"wellKnown": ["patron"]}), gone),
        (was, lexicon("patron (as a noun)"), "only in code"),
        (was, lexicon({"alternative": "Patron / buyer", "because": "so"}), None),
        (was, lexicon("patron", name="shopper", instances=["patron saint"]), None),
        (was, {LEXICON: {"concepts": [], "rejected": ["patron"]}}, None),
        (lexicon("paying patrons", "patron (as a noun)"), was, None),
        (was, moved | {LEXICON: None}, None),
        (moved, lexicon(path="docs/words.json", config=moved[CONFIG]), gone),
    ]
    assert_told(project, cases)


def test_a_persons_lift_frees_that_name_once(app):
    app.write(lexicon("patron", "buyer")).commit().git("switch", "-qc", "topic")
    proposed = app.cli("lexicon", "propose", "lift", "customer", "patron").stdout
    id = re.search(r"lp-\w+", proposed)[0]
    session = Session(app)

    assert not ids_in(session.shell(f"coherence lexicon apply {id} --because so --human 'Lift it'"))
    assert "patron" not in app.read(LEXICON)
    assert [each["subject"] for each in weakenings(app.write(lexicon()))] == ["buyer"]
    app.write(lexicon("patron")).commit().write(lexicon())
    assert [each["subject"] for each in weakenings(app, "--base", "HEAD")] == ["patron"]


def test_the_lexicons_baseline_cannot_grow_by_a_retraction(app):
    app.write({"old.py": "patron = 1\nbuyer = 1\n"}).commit()
    first = json.loads(app.cli("lexicon", "baseline", "--json").stdout)["id"]
    session = Session(app.commit())
    session.write(LEXICON, app.read(LEXICON).replace('"patron"', '"patron", "buyer"'))
    again = f"coherence retract {first} --because redo; coherence lexicon baseline"
    assert not ids_in(session.shell(again))

    second = json.loads(app.cli("journal", "--json").stdout)["records"][-1]["id"]
    session.write("new.py", "patron_id = 1\n")
    told = session.shell(again.replace(first, second))
    assert OWN in told and "grown by 1 finding: «patron_id in new.py»" in told
    assert [each["id"] for each in weakenings(app)] == ids_in(told)


def rules(*listed):
    listed = [{"command": each} if isinstance(each, str) else each for each in listed]
    return {CONFIG: {"guard": {"rules": listed}}}


def allow(*listed):
    return {CONFIG: {"guard": {"allow": listed}}}


def test_the_guard_is_compared_by_what_it_refuses(project):
    both, deploy = rules("make deploy|release"), {"command": "make deploy"}
    cases = [
        (both, {CONFIG: {}}, "«make deploy, make release»"),
        (both, rules("make deploy"), "«make release»"),
        (both, rules("make release", deploy | {"because": "so", "id": "d"}), None),
        (both, rules("make *"), None),
        (rules("make *"), both, "«make *»"),
        (rules("make ... deploy"), rules(deploy), "«make * deploy»"),
        (rules("make v[12]"), rules(deploy), "«make v1»"),
        (rules(deploy), rules("make deploy prod"), "«make deploy»"),
        (rules(deploy), rules(deploy | {"unless": ["-n"]}), "«make deploy -n»"),
        (rules(deploy), rules(deploy | {"needs": ["-f"]}), "«make deploy»"),
        (rules(deploy | {"needs": ["-f", "-B"]}), rules(deploy | {"needs": ["-f"]}), "-B»"),
        (rules(deploy | {"needs": ["-f"], "unless": ["-n"]}), rules(deploy), None),
        (rules("npm run ship", "sudo make"), rules(deploy, "sudo make"), "«npm run ship»"),
        (allow(), allow({"rule": "git.*"}), "anything against the rule «git.*»"),
        (allow({"command": "rm a*"}), allow({"command": "rm *"}), "«rm *»"),
        (allow({"command": "rm *"}), allow({"command": "rm  a*", "because": "so"}), None),
        (allow({"rule": "git.*"}), allow({"rule": "git.clean", "command": "git clean *"}), None),
        (allow({"rule": "git.clean", "command": "git *"}), allow({"command": "git *"}), "«git *»"),
    ]
    assert_told(project, cases)


def test_a_new_trust_allowance_is_one_and_a_new_reason_is_not(project):
    def allowing(*paths, because="generated"):
        listed = [{"rule": "xss.*", "path": path, "because": because} for path in paths]
        return {CONFIG: {"trust": {"allow": listed}}}

    cases = [
        (allowing("web"), allowing("web", "api"), "«xss.*» in «api»"),
        (allowing("web", "api"), allowing("web", because="vendored"), None),
    ]
    assert_told(project, cases)


def test_a_person_confirms_an_exception_once_in_either_way(project):
    def is_in_force():
        return project.cli("guard", "explain", "docker volume prune").returncode == 0

    project.write({CONFIG: {}}).commit()
    assert at_a_terminal(project, b"y", "permission", "allow", "docker volume *").returncode == 0
    assert (weakenings(project), is_in_force()) == ([], True)
    assert "A person has approved this" in project.cli("diff").stdout

    project.cli("permission", "remove", "1")
    (found,) = weakenings(project.write(allow({"command": "docker volume *"})))
    assert not is_in_force()
    at_a_terminal(project, b"y", "approve", found["id"])
    assert (weakenings(project), is_in_force()) == ([], True)


def entrances(*bullets, levels="- web (outside): anyone\n- staff: ours", code=("ping", "pay")):
    """Each bullet is a name, a handler and further lines."""
    listed = "".join(
        "\n  ".join([f"- {name}: a route", f"handler: {handler} in api.py", *more]) + "\n"
        for name, handler, *more in bullets
    )
    return {
        SPEC: f"# App\n\nAn app.\n\n## trust levels\n{levels}\n\n## entrances\n{listed}",
        "api.py": "".join(f"def {name}():\n    pass\n" for name in code),
    }


def test_an_entrance_cannot_quietly_stop_needing_a_control(project):
    waiver, told = "control: none - it is public", "«pay» now has `control: none`"
    ping, pay = ("ping", "ping", waiver), ("pay", "pay", "trust: web")
    was, renamed = entrances(ping, pay), "- net (outside): anyone"
    cases = [
        (was, entrances(ping, (*pay, waiver)), told),
        (was, entrances(("ping", "ping"), (*pay, waiver)), told),
        (entrances(ping), entrances(ping, (*pay, waiver)), told),
        (entrances(ping), entrances((*pay, waiver)), told),
        (was, entrances(("health", "ping", "control: none - it shows nothing"), pay), None),
        (was, entrances(("ping", "pong", waiver), pay, code=("pong", "pay")), None),
        (was, entrances(("pong", "pong", waiver), pay, code=("pong", "pay")), None),
        (was, entrances(("ping", "ping"), pay), None),
        (was, entrances(ping, ("pay", "pay", "trust: staff")), "«pay» no longer counts"),
        (was, entrances(ping, pay, levels="- web: anyone"), "«pay» no longer counts"),
        (was, entrances(ping, ("pay", "pay", "trust: net"), levels=renamed), None),
    ]
    assert_told(project, cases)


def test_a_waiver_that_scaffold_writes_is_its_callers(app):
    told = Session(app).shell("coherence scaffold control nightly --as none --reason ours --write")

    assert OWN in told and "`control: none`" in told
