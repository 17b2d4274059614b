"""One run twice: `tsc` fails after it with plain files, and passes after it with Coherence.

The executor reads the plan. While it works, the planner renames a function, in the plan and in
the code. The executor then writes a caller. It is the same code in both runs: it calls whichever
function the plan that it last read names, and reads again what it is told has changed.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from textwrap import indent

from coherence.code.typescript import toolchain
from coherence.library import Session, StaleFile, Workspace

FILES = {
    "plan.md": "In checkout.ts, price the cart with `cartTotal` from cart.ts.\n",
    "cart.ts": (
        "export function cartTotal(prices: number[]): number {\n"
        "  return prices.reduce((sum, price) => sum + price, 0);\n"
        "}\n"
    ),
    "tsconfig.json": '{"compilerOptions": {"strict": true, "noEmit": true}}\n',
}


class PlainFiles:
    """A session's calls, without Coherence."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, path: str) -> str:
        return (self._folder / path).read_text()

    def write(self, path: str, content: str) -> None:
        (self._folder / path).write_text(content)

    def stale(self) -> list[StaleFile]:
        return []


def run(planner: Session | PlainFiles, executor: Session | PlainFiles) -> None:
    known = {"plan.md": executor.read("plan.md")}
    print("  The executor reads the plan.")

    for path in ("plan.md", "cart.ts"):
        planner.write(path, planner.read(path).replace("cartTotal", "priceOfCart"))
    print("  The planner renames cartTotal to priceOfCart.")

    for file in executor.stale():
        print(f"  The executor is told:\n{indent(file.notice, '    ')}")
        known[file.path] = executor.read(file.path)
    (name,) = re.findall(r"`(\w+)`", known["plan.md"])
    code = f'import {{ {name} }} from "./cart";\n\nexport const due = {name}([3, 4]);\n'
    executor.write("checkout.ts", code)
    print(f"  The executor writes checkout.ts, which calls {name}.")


def compiles(folder: Path) -> bool:
    command = [toolchain.locate(folder), "--project", ".", "--pretty", "false"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    print(f"  tsc {'fails:' if done.returncode else 'passes.'}")
    print(indent(done.stdout + done.stderr, "    "))
    return done.returncode == 0


def new_project(folder: Path) -> Path:
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return folder


def main() -> int:
    toolchain.fetch()
    with tempfile.TemporaryDirectory() as scratch:
        plain, coherent = (new_project(Path(scratch, name)) for name in ("plain", "coherent"))
        print("Without Coherence")
        run(PlainFiles(plain), PlainFiles(plain))
        without = compiles(plain)
        print("With Coherence")
        with Workspace(coherent) as workspace:
            run(workspace.session("planner"), workspace.session("executor"))
        return 0 if compiles(coherent) and not without else 1


if __name__ == "__main__":
    sys.exit(main())
