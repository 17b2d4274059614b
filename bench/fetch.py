"""Fetches pinned packages into `.bench/`, once."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
STORE = CHECKOUT / ".bench"
PYTHON_PEERS = ("agent-coherence==0.15.0", "tach==0.35.3")
NODE_PEERS = ("pyright@1.1.414", "typescript@5.9.3")


def say(progress: str) -> None:
    """Progress goes to stderr, so that stdout is only the table."""
    print(progress, file=sys.stderr, flush=True)


def wheel(requirement: str) -> Path:
    """The folder that holds the unpacked wheel."""

    def install(folder: Path) -> None:
        # Only read, never run, so the wheel need not suit this interpreter.
        options = ["--python-version", "3.14.9", "--no-deps", "--only-binary", ":all:"]
        _run(sys.executable, "-m", "pip", "download", "-q", *options, "-d", folder, requirement)
        (archive,) = folder.glob("*.whl")
        shutil.unpack_archive(archive, folder, "zip")
        archive.unlink()

    return once([requirement], install)


def node_modules(*packages: str) -> Path:
    def install(folder: Path) -> None:
        options = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund"]
        _run("npm", "install", "--prefix", folder, *options, *packages)

    return once(list(packages), install) / "node_modules"


def model() -> Path:
    """The folder of the model that `lexicon similar` uses by default."""
    from huggingface_hub import hf_hub_download

    from coherence.lexicon.similar import DEFAULT_MODEL

    def install(folder: Path) -> None:
        for name in ("tokenizer.json", "onnx/model.onnx"):
            hf_hub_download(DEFAULT_MODEL, name, local_dir=folder)

    return once([DEFAULT_MODEL.partition("/")[2]], install)


def python_peer(program: str) -> Path:
    return python_environment(*PYTHON_PEERS) / "bin" / program


def python_environment(*pins: str) -> Path:
    def install(folder: Path) -> None:
        _run(sys.executable, "-m", "venv", folder)
        _run(folder / "bin/python", "-m", "pip", "install", "-q", *pins)

    return once(list(pins), install)


def node_peer(path: str) -> Path:
    return node_modules(*NODE_PEERS) / path


def once(pins: list[str], install: Callable[[Path], None]) -> Path:
    folder = STORE / "packages" / "+".join(pins).replace("==", "-").replace("@", "-")
    done = folder / ".fetched"
    if not done.exists():
        say(f"Fetching {', '.join(pins)}")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        install(folder)
        done.touch()
    return folder


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=sys.stderr)
