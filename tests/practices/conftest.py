import json

import pytest

PRACTICE = """\
- release: A release is rehearsed first.
  when: command git push | edit db/**/*.sql adding DROP
  step: run the rehearsal
    leaves: its log
  step: tell the team
  pitfall: a release once lost a table (COMMIT)
  because: a release cannot be undone
"""


class Practising:
    """A project with a spec, a commit to cite and one practice."""

    def __init__(self, project):
        self.project, self.cli = project, project.cli
        project.write({"App.spec.md": "# App\n\nAn app.\n", "db/old/1.sql": "DROP TABLE a;\n"})
        self.commit = project.commit().git("rev-parse", "HEAD").strip()
        self.text = PRACTICE.replace("COMMIT", self.commit)
        self.change()

    def change(self, old="", new=""):
        """Rewrites the practice file from the original text."""
        assert old in self.text
        self.project.write({"App.practice.md": self.text.replace(old, new, 1).encode()})

    def json(self, *arguments):
        done = self.cli(*arguments, "--json")
        assert done.stderr == ""
        return json.loads(done.stdout)

    def problems(self):
        return [(p["file"], p["line"], p["message"]) for p in self.json("spec")["problems"]]

    def practice(self):
        return self.json("query", "practice", "release")

    def record(self, *arguments, session="one"):
        """Returns the new record's id."""
        return self.json(*arguments, "--session", session)["id"]

    def enact(self, first="done:rehearsal.log", second="done", session="one"):
        steps = "--step", f"1={first}", "--step", f"2={second}"
        return self.record("enact", "release", *steps, session=session)


@pytest.fixture
def app(project):
    return Practising(project)
