from contextlib import closing

from coherence.workspace.state import State


def test_only_another_process_revising_the_same_project_changes_its_revision(project):
    with closing(State(project.root)) as ours, closing(State(project.root)) as theirs:
        seen = []
        for state, root in ((ours, "a"), (theirs, "b"), (theirs, "a"), (theirs, "a")):
            with state.transaction():
                state.revise(root)
            with ours.transaction():
                seen.append(ours.revision("a"))

    assert seen == [0, 0, 1, 2]
