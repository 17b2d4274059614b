"""The user's daily ceiling, over all repositories. A day is the local one."""

import math
from datetime import date
from pathlib import Path

from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.workspace.atomic import replace_file
from coherence.workspace.folders import config_folder, state_home


def parse_dollars(text: str) -> float:
    try:
        amount = float(text.strip().removeprefix("$"))
    except ValueError:
        amount = math.nan
    if not 0 <= amount < math.inf:
        raise InputError(f"{quoted(text)} is no budget. Use dollars: `coherence budget set 7.50`.")
    return amount


def ceiling() -> float | None:
    path = config_folder() / "budget"
    return parse_dollars(path.read_text("utf-8-sig", "replace")) if path.exists() else None


def set_ceiling(amount: float | None) -> None:
    if amount is None:
        (config_folder() / "budget").unlink(missing_ok=True)
    else:
        replace_file(config_folder() / "budget", f"{amount}\n".encode())


def spent_today() -> float:
    lines = _today().read_text().split() if _today().exists() else []
    return max(math.fsum(map(float, lines)), 0)


def left_today() -> float | None:
    limit = ceiling()
    return None if limit is None else limit - spent_today()


def spend(amount: float) -> None:
    """Negative where a host's own figure replaces our estimate."""
    _today().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _today().open("a") as ledger:  # One short append, so tasks need no lock.
        ledger.write(f"{amount:.9f}\n")


def _today() -> Path:
    return state_home() / "spending" / date.today().isoformat()
