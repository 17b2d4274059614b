import json
import os

import pytest

from coherence.lexicon import proposals
from coherence.lexicon.vocabulary import Vocabulary

HF_SETTINGS = {n: value for n, value in os.environ.items() if n.startswith(("HF_", "SSL_CERT_"))}


def ask(project, *arguments):
    done = project.cli("lexicon", *arguments, "--json")
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def found(project, *paths):
    return [(f["file"], f["line"]) for f in ask(project, "--check", *paths)["findings"]]


def concepts(project):
    return {c["name"]: c for c in json.loads(project.read("lexicon.json"))["concepts"]}


def change(project, *arguments, human=("--human", "go ahead")):
    id = ask(project, "propose", *arguments)["id"]
    return project.cli("lexicon", "apply", id, "--because", "clearer", *human)


def test_check_says_where_what_and_why_and_follows_edits(worded):
    worded.write({"api/a.py": "x = 1\nclient_id = 2\n", "b.md": "A client."})

    done = worded.cli("lexicon", "--check", ".", cwd="api")

    assert done.returncode == 1
    assert "«client» is rejected: say «customer»" in done.stdout
    assert "program in the browser" in done.stdout
    assert "api/a.py:2: client_id = 2" in done.stdout and "b.md" not in done.stdout
    worded.write({"api/a.py": "customer_id = 2\n"})
    assert found(worded) == [("b.md", 1)]
    assert worded.cli("lexicon", "--check", "nowhere").returncode == 2


def test_records_are_shown_and_fail_nothing(worded):
    worded.cli("decide", "bill each client", "--over", "a line item", "--because", "simple")

    report = ask(worded, "--check")

    assert [f["name"] for f in report["inRecords"]] == ["client"]
    assert worded.cli("lexicon", "--check").returncode == 0


def test_the_tools_own_terms_explain_and_bind_nothing(project):
    project.write({"a.md": "A glossary of each bypass and invariant."})

    assert project.cli("lexicon", "--check").returncode == 0
    assert "protected thing" in project.cli("query", "lexicon", "chokepoints").stdout


def test_query_leads_from_a_rejected_name_to_its_concept(worded):
    assert "say «order line»" in worded.cli("query", "lexicon", "LineItems").stdout
    missing = worded.cli("query", "lexicon", "custmer")
    assert missing.returncode == 1 and "Did you mean «customer»" in missing.stdout


def test_the_retired_file_name_is_refused_with_its_fix(worded):
    worded.git("mv", "lexicon.json", "glossary.json")

    done = worded.cli("lexicon", "--check")

    assert done.returncode == 1 and "git mv glossary.json lexicon.json" in done.stdout


def test_a_bad_entry_has_a_line_and_costs_only_itself(project):
    text = """{"version": 3, "Concepts": [
      {"name": "order", "definition": "A purchase.", "rejected": [{"name": "cart"}], "note": 1},
      {"name": "refund", "aliasses": []}]}"""
    project.write({"lexicon.json": text.encode("utf-8-sig"), "a.md": "A cart."})

    report = ask(project, "--check")

    assert len(report["findings"]) == 1
    assert [p["line"] for p in report["problems"]] == [3, 3]
    assert "Did you mean «aliases»?" in [p["fix"] for p in report["problems"]]


def test_a_baseline_outlives_edits_and_never_grows_for_a_name(worded):
    worded.write({"a.py": "client = 1\ncart = 1\n"})
    worded.cli("lexicon", "baseline")
    worded.write({"a.py": "\nclient = 2\ncart = 1\n"})
    assert found(worded) == []

    worded.write({"a.py": "client_id = 3\nclient = 2\ncart = 1\n"})
    change(worded, "reject", "order line", "cart", "--because", "vague")
    assert sorted(found(worded)) == [("a.py", 1), ("a.py", 3)]
    worded.cli("lexicon", "baseline")

    assert found(worded) == [("a.py", 1)]
    assert [f["spelled"] for f in ask(worded, "changes")["findings"]] == ["client_id"]


def test_a_moved_file_stays_frozen_and_a_copy_or_a_stranger_does_not(worded):
    old = "client = 1\nclient_id = 2\n"
    worded.write({"a/client.py": old, "gone.py": "client = 7\n", "kept.py": "client = 8\n"})
    worded.commit().cli("lexicon", "baseline")

    worded.git("mv", "a", "b")
    worded.write({"b/client.py": f"client = 0\n{old}", "copy.py": "client = 8\n"})
    worded.write({"gone.py": None, "stranger.py": "client = 9\n"})
    new = [("b/client.py", 1), ("copy.py", 1), ("stranger.py", 1)]
    assert sorted(found(worded)) == new

    worded.commit().cli("lexicon", "baseline")
    worded.git("mv", "b", "c")
    worded.write({"twin.py": old})
    assert sorted(found(worded)) == [("c/client.py", 1), *new[1:], ("twin.py", 1), ("twin.py", 2)]


def test_a_baseline_by_lines_alone_is_read(worded):
    from hashlib import sha256

    digest = sha256(b"a.py\nclient\nclient = 1").hexdigest()[:16]
    chose = "lexicon baseline " + json.dumps({"rejected": {digest: 1}, "unknown": []})
    worded.write({"a.py": "client = 1\nclient = 2\n"}).cli("decide", chose, "--because", "old")

    assert found(worded) == [("a.py", 2)]


def test_a_rejection_is_previewed_then_applied_with_its_decision(worded):
    worded.write({"a.py": "patron = 1\npatrons = 2\n", "b.md": "A patron."})
    before = worded.read("lexicon.json")

    preview = ask(worded, "propose", "reject", "customer", "patron", "--because", "dated")
    assert (preview["findings"], preview["files"]) == (3, 2)
    assert worded.read("lexicon.json") == before
    record = ask(worded, "apply", preview["id"], "--because", "one word")

    assert record["chose"].startswith(f"lexicon apply {preview['id']} {{")
    assert len(found(worded)) == 3
    assert ask(worded, "--check")["inRecords"] == []


def test_each_change(worded):
    for arguments in [
        ("declare", "order", "--definition", "A purchase.", "--entry", '{"related": ["customer"]}'),
        ("define", "order", "A paid purchase."),
        ("alias", "order", "purchase"),
        ("lift", "customer", "client"),
        ("rename", "customer", "shopper"),
        ("retire", "order line"),
    ]:
        assert change(worded, *arguments).returncode == 0

    now = concepts(worded)
    assert now["order"] == {
        "name": "order",
        "definition": "A paid purchase.",
        "related": ["shopper"],
        "aliases": ["purchase"],
    }
    assert list(now) == ["shopper", "order"]
    rejected = {ban["name"] for ban in ask(worded)["rejected"]}
    assert rejected == {"customer", "order line", "line item", "entry", "resume"}


def test_apply_needs_a_person_to_lift_and_an_unchanged_file(worded):
    before = worded.read("lexicon.json")
    assert "--human" in change(worded, "lift", "customer", "client", human=()).stderr
    assert (
        "--human"
        in change(worded, "reject", "customer", "buyer", "--because", "x", human=()).stderr
    )
    id = ask(worded, "propose", "alias", "customer", "payer")["id"]
    worded.write({"lexicon.json": before + "\n"})

    done = worded.cli("lexicon", "apply", id, "--because", "common")

    assert done.returncode == 2 and worded.read("lexicon.json") == before + "\n"


def test_recover_finishes_an_apply_that_died_before_its_record(worded):
    class Dying:
        def binding(self): ...

        def write(self, *arguments, **fields):
            raise KeyboardInterrupt

    id = ask(worded, "propose", "alias", "customer", "payer")["id"]
    with pytest.raises(KeyboardInterrupt):
        proposals.apply(Vocabulary(worded.root), Dying(), id, "common", (), None)

    assert "recover" in worded.cli("lexicon", "apply", id, "--because", "again").stderr
    assert "Finished" in worded.cli("lexicon", "recover").stdout
    assert "No apply" in worded.cli("lexicon", "recover").stdout
    assert "payer" in concepts(worded)["customer"]["aliases"]
    assert worded.cli("journal", "--json").stdout.count(f"lexicon apply {id}") == 1


SHIPPING = {
    f"app/{name}.py": f"""
        from rest_framework import serializers
        class {name.title()}Parcel:  # Weighs a parcel, and returns the result for the customer.
            def parcel_value(self): ...
        class CustomerResult: ...
        class ParcelSerializer(serializers.Serializer): ...  # The serializer.
    """
    for name in ("air", "sea", "road")
}


def test_coverage_leaves_out_defined_framework_and_everyday_words(worded):
    stub = "# Generated by protoc. DO NOT EDIT!\nclass Descriptor: ...  # It holds a descriptor.\n"
    worded.write(SHIPPING | {f"app/{name}/descriptor.py": stub for name in "abc"})

    assert [each["term"] for each in ask(worded, "coverage")["terms"]] == ["parcel"]
    assert worded.cli("lexicon", "draft", "--out", "lexicon.json").returncode == 2
    assert [c["name"] for c in ask(worded, "draft")["concepts"]] == ["parcel"]


def test_a_ruling_settles_a_term_until_its_evidence_changes(worded):
    worded.write(SHIPPING)
    [context] = ask(worded, "review", "parcel")["contexts"]
    ruling = ["lexicon", "review", "parcel", "--component", ".", "--disposition", "not-domain"]
    ruling += ["--evidence", context["evidence"]]
    assert not ask(worded, "ready", "--terms", "parcel")["ready"]
    assert "--human" in worded.cli(*ruling).stderr

    assert worded.cli(*ruling, "--human", "just a word").returncode == 0

    assert worded.cli("lexicon", "ready", "--terms", "parcel").returncode == 0
    assert ask(worded, "coverage")["terms"] == []
    worded.write({"app/land.py": "class LandParcel: ..."})
    assert "reopened in ." in ask(worded, "ready", "--terms", "parcel")["terms"]["parcel"]


@pytest.mark.full
def test_similar_finds_two_names_for_one_thing(worded):
    change(worded, "declare", "purchaser", "A person who pays for an order.")

    done = worded.cli("lexicon", "similar", "--json", env=HF_SETTINGS)

    assert done.returncode == 0, done.stderr
    pairs = [(each["concept"], each["other"]) for each in json.loads(done.stdout)["similar"]]
    assert pairs == [("customer", "purchaser")]
