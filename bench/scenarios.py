"""What is timed. Each scenario adds samples under the names that `table` reads."""

from collections import defaultdict
from contextlib import closing

from bench.corpora import git
from bench.edits import Editor
from bench.host import Host
from bench.peers.agent_coherence import AgentCoherence
from bench.peers.choice import CHECKERS, SERVERS
from bench.sandbox import COHERENCE, Sandbox, Timed, megabytes, require
from bench.spec import read_rules

MAP_BUILDER = "coherence.memory.repo_map.current"  # Runs once, for a project without a cache.
Samples = defaultdict[str, list[float]]


class Scenarios:
    def __init__(self, box: Sandbox, rounds: int, seed: int) -> None:
        self._box, self._rounds, self._seed = box, rounds, seed
        self.samples: Samples = defaultdict(list)
        self.entries = box.entries()

    def runs(self) -> None:
        """Warm and cold, each taking turns with the peer."""
        expected = self._run().out
        with closing(CHECKERS[self._box.corpus.suffix](self._box)) as peer:
            self._run()  # Takes in the files that the peer's set-up touched.
            for _ in range(max(1, self._rounds // 2)):
                self._time_run("run warm", expected)
                self.samples["peer warm"].append(peer.warm())
            for _ in range(max(1, self._rounds // 4)):
                self._box.go_cold()
                self._time_run("run cold", expected)
                self.samples["peer cold"].append(peer.cold())

    def hooks(self, session: str = "") -> None:
        """One agent session, taking turns with the peer's hook."""
        host, editor = Host(self._box, session), self._editor()
        host.start()
        self._run()
        daemon = self._box.daemon()
        with closing(AgentCoherence(self._box)) as peer:
            for _ in range(self._rounds):
                self._reads(host, peer, editor)
                self._edits(host, peer, editor)
                self._shell_commands(host, peer, editor)
                self.samples["stop"].append(host.stop())
                self._weigh(daemon)
            for _ in range(max(1, self._rounds // 2)):
                self._hub_edits(host, peer, editor)
                self._weigh(daemon)
        require(self._box.daemon() == daemon, "the daemon was replaced while it was timed")

    def references(self) -> None:
        """The peer's server works on in the background, so it gets the machine to itself."""
        box, editor = self._box, self._editor()
        box.go_cold()
        rule = read_rules(box.root)[box.corpus.rule]
        declaration = rule.declaration(box.root)
        with closing(SERVERS[box.corpus.suffix](box)) as server:
            server.load()
            known = len(server.stable_references(rule))
            for _ in range(max(1, self._rounds // 3)):
                for edit in editor.round():
                    edit.apply(box.root)
                    self.samples["references"].append(server.after_edit(edit, declaration, known))
                self.samples["peer memory"].append(megabytes(server.process.pid))

    def _weigh(self, daemon: int) -> None:
        self.samples["memory"].append(megabytes(daemon, without=MAP_BUILDER))
        self.samples["memory with builder"].append(megabytes(daemon))

    def _editor(self) -> Editor:
        """Starts from the release, with the same seed each time."""
        git(self._box.root, "restore", ".")
        git(self._box.root, "clean", "-qf", f"*{self._box.corpus.suffix}")
        busy = [site["file"] for entry in self.entries for site in entry["sites"]]
        return Editor(self._box, busy, self._seed)

    def _reads(self, host: Host, peer: AgentCoherence, editor: Editor) -> None:
        for _ in range(2):
            self.samples["read"] += host.read(editor.pick())
        self.samples["peer read"].append(peer.before_read())

    def _edits(self, host: Host, peer: AgentCoherence, editor: Editor) -> None:
        for edit in editor.round():
            before, after = host.edit(edit)
            self.samples["before edit"].append(before)
            self.samples["edit"].append(after)
            self.samples[edit.kind].append(after)
            self.samples["peer edit"].append(peer.after_edit())

    def _shell_commands(self, host: Host, peer: AgentCoherence, editor: Editor) -> None:
        for edit in (None, *editor.bypass_and_undo()):
            before, after = host.shell(edit)
            self.samples["before shell"].append(before)
            self.samples["shell write" if edit else "shell"].append(after)
            self.samples["peer shell"].append(peer.before_shell())

    def _hub_edits(self, host: Host, peer: AgentCoherence, editor: Editor) -> None:
        for make in (editor.body, editor.function):
            edit = make(self._box.corpus.hub)
            self.samples[f"hub {edit.kind}"].append(host.edit(edit).after)
            # At once, so that the stop pays for whatever the edit's hook put off.
            self.samples["hub stop"].append(host.stop())
            self.samples["peer edit"].append(peer.after_edit())

    def _run(self) -> Timed:
        done = self._box.run(COHERENCE, "run", "--no-record")
        is_whole = all(entry["name"] in done.out for entry in self.entries)
        require(is_whole and not done.err, f"coherence run failed: {done.out}{done.err}")
        return done

    def _time_run(self, name: str, expected: str) -> None:
        done = self._run()
        require(done.out == expected, f"{name} gave another answer")
        self.samples[name].append(done.ms)
