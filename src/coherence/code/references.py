"""Finds the references to a set of targets in one language, cold or after an edit."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import TypeVar

from coherence.code.answers import Answers
from coherence.code.corpus import Changes, Corpus
from coherence.code.examination import Examination
from coherence.code.lsp import ServerError
from coherence.code.model import ANY_MODULE, DEFAULT
from coherence.code.ripple import Ripple
from coherence.code.targets import Offer, Reference, Target
from coherence.code.tracker import Tracker
from coherence.model.problems import UnavailableError

T = TypeVar("T")
_MOST_ROUNDS = 100  # Each follows aliases one module further.
_SLICE = 16  # Stale files that one step of background work takes.


class References:
    def __init__(self, corpus: Corpus, within: set[str] | None = None) -> None:
        """`within` limits one search to some files, and to the aliases that those give."""
        self.corpus, self._within = corpus, within
        self._trackers: dict[Target, Tracker] = {}
        self._ripple = Ripple(corpus, self._examined)

    @property
    def is_complete(self) -> bool:
        """False while the importers of a changed file wait to be asked about."""
        return not self._ripple

    def update(self, paths: Collection[str]) -> Changes:
        changes = self.corpus.update(paths)
        if changes.everything:
            self._trackers.clear()
        for tracker in self._trackers.values():
            tracker.edited(changes.edited, changes.words)
        self._ripple.add(changes)
        return changes

    def tracker(self, target: Target) -> Tracker:
        if target not in self._trackers:
            self._trackers[target] = Tracker(self.corpus, target, self._within)
        return self._trackers[target]

    def keep_only(self, targets: Collection[Target]) -> None:
        self._trackers = {t: tracker for t, tracker in self._trackers.items() if t in targets}

    def find(self, targets: Collection[Target], patient: bool) -> dict[Target, list[Reference]]:
        """An impatient caller may get the old answers for importers of what just changed."""
        trackers = [self.tracker(target) for target in dict.fromkeys(targets)]
        self._forget(self._ripple.take() if patient else self._ripple.take_if_few())
        self.retrying(lambda: self._bring_up_to_date(trackers))
        return {tracker.target: tracker.references() for tracker in trackers}

    def in_texts(
        self, targets: Collection[Target], texts: Mapping[str, bytes]
    ) -> dict[Target, list[Reference]]:
        """The references that these files would hold with this text. Nothing is remembered."""
        trackers = [self.tracker(target) for target in dict.fromkeys(targets)]
        self.learn(targets)

        def examine() -> dict[Target, list[Reference]]:
            with self.corpus.staged(texts):
                staged = [source for path in texts if (source := self.corpus.source(path))]
                spelling = defaultdict(list)
                for source in staged:
                    for word in (*self.corpus.words_in(source), ANY_MODULE, DEFAULT):
                        spelling[word].append(source)
                jobs = [
                    (tracker, source.path, offer)
                    for tracker in trackers
                    for source in dict.fromkeys(s for w in tracker.clues() for s in spelling[w])
                    if (offer := tracker.offer_for(source))
                ]
                found: dict[Target, list[Reference]] = {target: [] for target in targets}
                for tracker, _, examination in self._examine(jobs, Answers(self.corpus)):
                    found[tracker.target] += examination.findings.references
                return found

        return self.retrying(examine)

    def preload(self, targets: Collection[Target]) -> None:
        """Sets the server to work on the files of new targets, while the others are searched."""
        corpus = self.corpus
        for target in (t for t in targets if t.name and t not in self._trackers):
            source = corpus.sources[target.path]
            point = source.lines.point(source.declarations_of(target.name)[0].offsets[0])
            corpus.servers.for_file(target.path).preload(f"{corpus.root}/{target.path}", point)

    def rehearse(self, path: str) -> None:
        """Parses a file and has the server read it, so that a check after its edit is quick."""
        if source := self.corpus.sources.get(path):
            source.document  # noqa: B018
            found = ((tracker, tracker.findings.get(path)) for tracker in self._trackers.values())
            jobs = [
                (tracker, path, known.offer) for tracker, known in found if known and known.offer
            ]
            self.retrying(lambda: self._examine(jobs, Answers(self.corpus)))

    def learn(self, targets: Collection[Target]) -> None:
        behind = (tracker for tracker in map(self.tracker, targets) if not tracker.is_current)
        self.corpus.learn({word for tracker in behind for word in tracker.words()})

    def retrying(self, work: Callable[[], T]) -> T:
        """A server that had been working gets one fresh start."""
        servers = self.corpus.servers
        started = servers.started
        try:
            return work()
        except BaseException as error:
            servers.close()  # It may owe answers that nobody will collect.
            if not isinstance(error, ServerError) or servers.started > started:
                raise
        return self.retrying(work)

    def catch_up_a_little(self) -> None:
        """Has the next search, however impatient, redo a few of the importers that wait."""
        self._forget(self._ripple.take(_SLICE))

    def _examined(self) -> set[str]:
        return set().union(*(tracker.findings for tracker in self._trackers.values()))

    def _forget(self, paths: set[str]) -> None:
        for tracker in self._trackers.values():
            tracker.forget(paths)

    def _bring_up_to_date(self, trackers: list[Tracker]) -> None:
        answers = Answers(self.corpus)
        for _ in range(_MOST_ROUNDS):
            if not (trackers := [tracker for tracker in trackers if not tracker.is_current]):
                return
            self.learn([tracker.target for tracker in trackers])
            jobs = [(t, path, offer) for t in trackers for path, offer in t.pending().items()]
            for tracker, path, examination in self._examine(jobs, answers):
                tracker.findings[path] = examination.findings
        raise UnavailableError(f"aliases run through more than {_MOST_ROUNDS} modules")

    def _examine(
        self, jobs: list[tuple[Tracker, str, Offer]], answers: Answers
    ) -> Iterator[tuple[Tracker, str, Examination]]:
        names = {tracker: tracker.names() for tracker in {job[0] for job in jobs}}
        running = []
        for tracker, path, offer in sorted(jobs, key=lambda job: job[1]):  # One parse per file.
            source = self.corpus.source(path)
            assert source is not None
            running.append(
                (
                    tracker,
                    path,
                    Examination(
                        self.corpus, answers, tracker.target, names[tracker], source, offer
                    ),
                )
            )
        steps = [examination.steps() for _, _, examination in running]
        while steps := [step for step in steps if next(step, False) is None]:
            pass
        return iter(running)
