"""Tools for a model, on one session. Every framework here takes plain functions like these."""

from collections.abc import Callable

from coherence.library import CoherenceError, Session


def file_tools(session: Session) -> list[Callable[..., str]]:
    def read_file(path: str) -> str:
        """Read a file of the project."""
        try:
            return answer(f"read {path}", session.read(path))
        except (CoherenceError, OSError, UnicodeDecodeError) as error:
            return answer(f"could not read {path}", str(error))

    def write_file(path: str, text: str) -> str:
        """Replace a file of the project with a new text."""
        try:
            session.write(path, text)
        except (CoherenceError, OSError) as error:  # A StaleViewError holds the diff.
            return answer(f"could not write {path}", str(error))
        return answer(f"wrote {path}", "Written.")

    def answer(what: str, result: str) -> str:
        """Each result also tells of the other files that changed since this agent read them."""
        news = [file.notice for file in session.stale() if file.notice not in result]
        told = "\n".join([result, *news])
        print(f"{session.name} {what}:", *told.splitlines(), sep="\n    ")
        return told

    return [read_file, write_file]
