import shutil

import pytest
from support.project import Project
from support.sites import assets, built, edited, site_of, state_of
from support.ui import CASES, install_packages

from coherence.edits.site.model import TypeCheck, TypeFault

WRONG = "TS2322: Type 'string' is not assignable to type 'number'."


def test_a_type_error_is_found_and_does_not_fail_the_build(vite):
    vite.write({"src/old.ts": 'export const count: number = "one";'})
    base = 'defineConfig(({ command }) => ({ base: command === "build" ? "/shop/" : "/",'
    vite.write(edited(vite, "vite.config.ts", "defineConfig({", base))
    vite.write(edited(vite, "vite.config.ts", "\n});", "\n}));"))
    site, before = site_of(vite, "vite"), state_of(vite.root)

    types, build = site.check_and_build()

    assert (types, build.failure) == (TypeCheck((TypeFault("src/old.ts", 1, WRONG),)), "")
    with site.serve(build) as url:
        assert url.endswith("/shop")
        assert "Monthly box" in assets(f"{url}/pricing", "js")
    assert state_of(vite.root) == before


def test_a_broken_build_names_the_file(vite):
    broken = edited(vite, "src/pages/about.tsx", "</div>", "")

    assert "src/pages/about.tsx" in site_of(vite, "vite").build(broken).failure


@pytest.mark.full
def test_a_sibling_package_is_built_and_checked_as_it_changes(tmp_path):
    repository = Project(tmp_path / "repository")
    shutil.copytree(CASES / "vite", repository.root / "apps/web")
    install_packages("vite", repository.root)
    (repository.root / "node_modules/prices").symlink_to("../packages/prices")
    use = 'import { price } from "prices";\nconst shown: number = price;\nconsole.log(shown);\n'
    repository.write(
        {
            ".gitignore": "node_modules",
            "package.json": {"workspaces": ["apps/*", "packages/*"]},
            "packages/prices/package.json": {"name": "prices", "exports": "./index.ts"},
            "packages/prices/index.ts": "export const price = 4711;",
            "apps/web/src/main.tsx": use,
        }
    ).commit()
    site = site_of(repository, "vite", app="apps/web")
    changed = {"packages/prices/index.ts": b'export const price = "for free";'}

    assert site.check_types() == TypeCheck()
    assert site.check_types(changed).faults == (TypeFault("apps/web/src/main.tsx", 2, WRONG),)
    with site.serve(built(site, changed)) as url:
        assert "for free" in assets(url, "js")
