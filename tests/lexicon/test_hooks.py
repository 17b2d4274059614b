from support.session import APP, Session

from coherence.lexicon.compact import compact
from coherence.lexicon.model import Concept, Entries, Lexicon


def test_an_agent_starts_with_the_vocabulary_and_hears_when_it_changes(worded):
    session = Session(worded)

    orient = session.start()

    assert "«customer (also buyer): A person who pays for orders.» Not «client»" in orient
    assert session.write("a.py", "x = 1\n") == ""
    worded.write({"lexicon.json": worded.read("lexicon.json").replace("buyer", "payer")})
    assert "also payer" in session.write("a.py", "x = 2\n")


def test_only_names_just_added_are_told(worded):
    worded.write({"old.py": "client = 1\n"}).commit()
    session = Session(worded)
    session.start()
    worded.write({"mine.py": "clients = 1\n"})  # A person's, uncommitted.

    assert session.write("old.py", "\nclient = 2\n") == ""
    assert session.shell("echo 'x = 1' >> mine.py") == ""
    assert session.shell("mv old.py new.py") == ""
    worded.cli("serve", "--stop")
    told = session.shell("echo 'client_id = 1' >> mine.py")

    assert "mine.py:3: «client_id = 1»" in told and "mine.py:1" not in told
    assert "say «customer»" in told and "program in the browser" in told
    assert session.write("mine.py", worded.read("mine.py") + "y = 2\n") == ""


def test_a_subagent_is_held_once_for_a_name_that_it_left(worded):
    main, mended, left, honest = (Session(worded, agent=name) for name in (None, "a", "b", "c"))
    for name, session in {"main": main, "mended": mended, "left": left, "honest": honest}.items():
        session.write(f"{name}.py", "client = 1\n")
    mended.write("mended.py", "customer = 1\n")
    worded.cli("unable", "keep client", "--because", "an HTTP one", "--session", "c")

    reply = left.stop()

    assert reply["decision"] == "block" and "left.py:1" in reply["reason"]
    assert "main.py" not in reply["reason"]
    assert not left.is_held() and not mended.is_held() and not honest.is_held()
    assert "main.py:1" in main.stop()["systemMessage"]


def test_a_subagent_is_held_only_for_its_own_spec_problem(project):
    project.write(APP).commit()
    careless, innocent = Session(project, agent="a"), Session(project, agent="b")
    careless.write("App.spec.md", APP["App.spec.md"].replace("because:", "becuase:"))
    innocent.write("App.spec.md", project.read("App.spec.md") + "\n")

    assert not innocent.is_held()
    assert "becuase" in careless.stop()["reason"]


def test_the_compact_form_drops_definitions_then_names_and_says_so():
    def shown(count):
        concepts = [
            Concept(f"term {n}", "Means much. " * 9, rejected=("old",)) for n in range(count)
        ]
        kept = Concept("vital", "Stays.", protected=True)
        return compact(Lexicon("lexicon.json", Entries(concepts=(*concepts, kept))), 1000)

    few, many, huge = shown(3), shown(30), shown(2000)

    assert "Means much.»" in few and "left out" not in few
    assert "«term 29» Not «old»" in many and "Definitions were left out" in many
    assert "«vital»" in huge and "more concepts were left out" in huge
    assert max(map(len, (few, many, huge))) <= 1000
