"""Which peer stands against which language."""

from bench.peers.pyright import Pyright
from bench.peers.tach import Tach
from bench.peers.tsserver import Tsserver, TsserverCheck

SERVERS = {".py": Pyright, ".ts": Tsserver}
CHECKERS = {".py": Tach, ".ts": TsserverCheck}
