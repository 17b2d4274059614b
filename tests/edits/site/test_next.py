from urllib.error import HTTPError

import pytest
from support.sites import assets, built, edited, get, site_of, state_of

from coherence.edits.site.model import TypeCheck

pytestmark = pytest.mark.full


def test_warm_builds_have_new_classes_and_lose_deleted_pages(next_app):
    next_app.write(edited(next_app, "next.config.ts", "{}", '{ output: "standalone" }'))
    site, before = site_of(next_app, "next"), state_of(next_app.root)
    types, baseline = site.check_and_build()
    assert (types, baseline.failure) == (TypeCheck(), "")
    witness = next(baseline.folder.parents[3].glob("build/tree/*/.next/cache")) / "witness"
    witness.touch()

    # A server component, so that nothing but Tailwind's scan ties it to the stylesheet.
    change = edited(next_app, "components/ui/card.tsx", "p-6", "p-[37px]") | {
        "app/terms/page.tsx": None,
        "app/new/page.tsx": b'export default (_: PageProps<"/new">) => <p className="m-[41px]" />;',
        "lib/wrong.ts": b'export type Gone = PageProps<"/terms">;',
    }
    types, later = site.check_and_build(change)

    assert ([fault.file for fault in types.faults], later.failure) == (["lib/wrong.ts"], "")
    assert witness.exists(), "It was to be a warm build."
    with site.serve(later) as after, site.serve(baseline) as earlier:
        styles = assets(f"{after}/pricing", "css")
        assert ("padding:37px" in styles, "margin:41px" in styles) == (True, True)
        assert "37px" not in assets(f"{earlier}/pricing", "css")
        assert "sold as they are" in get(f"{earlier}/terms")
        assert "Full sun" in get(f"{earlier}/plants/sage")
        with pytest.raises(HTTPError, match="404"):
            get(f"{after}/terms")
    assert state_of(next_app.root) == before

    with site.serve(
        built(site, change | edited(next_app, "components/hero.tsx", "p-8", "p-[43px]"))
    ) as url:
        assert "padding:43px" in assets(url, "css")


def test_a_static_export_is_served_under_its_base_path(next_app):
    config = 'module.exports = async () => ({ output: "export", basePath: "/shop" });'
    gone = dict.fromkeys(["next.config.ts", "app/plants/[slug]/page.tsx"])
    site = site_of(next_app.write({"next.config.js": config} | gone), "next")

    with site.serve(built(site)) as url:
        assert url.endswith("/shop")
        assert "every window" in get(url)
        assert "Monthly box" in get(f"{url}/pricing")
        assert "--primary" in assets(f"{url}/pricing", "css")
