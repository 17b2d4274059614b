"""Visits one page, and says what came of it."""

import asyncio
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace
from playwright.async_api import Error

from coherence.edits.pixels.hosts import held_back_host, origin_of
from coherence.edits.pixels.login import Login, is_among_logins, is_identity_provider, is_login_path
from coherence.edits.pixels.model import Shot, Visit
from coherence.edits.pixels.picture import take_picture
from coherence.edits.pixels.settling import settle
from coherence.edits.pixels.tab import Tab
from coherence.edits.pixels.watch import Watch
from coherence.model.quoting import one_line
from coherence.workspace.ui_settings import Ui

VISIT_SECONDS = 45


class Visitor:
    def __init__(self, settings: Ui, login: Login, base_url: str) -> None:
        self.origin, self.state = origin_of(base_url), login.state_at(base_url)
        self._settings, self._base = settings, base_url.rstrip("/")
        self._secrets = login.secrets()

    async def shoot(self, tab: Tab, visit: Visit) -> tuple[Shot, bool]:
        """With whether it came to rest and opened no other origin, so that a wipe undoes it."""
        page, blank = tab.page, Shot(visit.route, tab.viewport, b"")
        with Watch(page, self._settings.allowed_hosts, self._conceal) as watch:
            try:
                async with asyncio.timeout(VISIT_SECONDS):
                    shot = await self._render(tab, watch, visit, blank)
            except TimeoutError:
                shot = replace(blank, failure=f"It did not answer within {VISIT_SECONDS} seconds.")
            except Error as error:
                shot = replace(blank, failure=f"It could not be opened: {self._cause(error)}")
        url = page.url if page.url.startswith("http") and shot.png else watch.destination
        shot = self._with_outcome(shot, visit, url, watch)
        return shot, not shot.failure and not shot.caveat and watch.origins == {self.origin}

    async def _render(self, tab: Tab, watch: Watch, visit: Visit, blank: Shot) -> Shot:
        page = tab.page
        masks = [m for key in ("*", visit.route) for m in self._settings.masks.get(key, ())]
        await tab.go(self._base + visit.url)
        survey = await settle(tab, watch, masks)
        if not page.url.startswith("http"):  # Chromium's own error page.
            return replace(blank, failure="It went on to a page that could not be opened.")
        return replace(
            blank,
            png=await take_picture(tab, survey.width, survey.height),
            text=self._conceal(survey.text),
            asks_for_login=survey.has_login_form,
            caveat=survey.caveat,
        )

    def _with_outcome(self, shot: Shot, visit: Visit, url: str, watch: Watch) -> Shot:
        status = watch.document.status if watch.document else 0
        landed_on = self._landing(visit, url)
        if landed_on.startswith("http"):
            was_sent = is_identity_provider(url)
        else:
            was_sent = is_login_path(landed_on)
        has_form = shot.asks_for_login and (bool(landed_on) or not is_among_logins(visit.url))
        wants_login = was_sent or has_form or status in (401, 403)
        if host := held_back_host(url, self._settings.allowed_hosts):
            shot = replace(shot, failure=f"It redirects to {host}, which is not on this machine.")
        is_built = watch.document is not None and _is_built(watch.document.headers)
        return replace(
            shot,
            status=status,
            landed_on=self._conceal(landed_on),
            asks_for_login=wants_login and not is_login_path(visit.url),
            faults=watch.faults(),
            is_static=is_built and not watch.fetched_data and not shot.failure,
            held_back=tuple(sorted(watch.held_back)),
        )

    def _landing(self, visit: Visit, url: str) -> str:
        """A path below the base, or an address elsewhere. Never a query, which may hold a key."""
        base, end = urlsplit(self._base), urlsplit(url)
        if url and end.port != base.port:
            return f"{end.scheme}://{end.hostname}{end.path}"
        if not url or _place(url) == _place(self._base + visit.url):
            return ""
        place = _place(url)
        is_below = f"{place}/".startswith(f"{base.path}/")
        return (place.removeprefix(base.path) if is_below else place) or "/"

    def _cause(self, error: Error) -> str:
        line = self._conceal(error.message).partition("\n")[0]
        return one_line(line.partition(": ")[2].partition(" at http")[0] or line)

    def _conceal(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[masked login]")
        return text


def _place(url: str) -> str:
    """Its path, with the route that a hash router keeps in the fragment."""
    parts = urlsplit(url)
    route = parts.fragment.partition("?")[0].rstrip("/") if parts.fragment[:1] == "/" else ""
    return unquote(f"{parts.path}#{route}" if route else parts.path.rstrip("/"))


def _is_built(headers: dict[str, str]) -> bool:
    """Whether the server says that it sent a file, or a page that was rendered by the build."""
    if "x-nextjs-cache" in headers or "x-nextjs-prerender" in headers:
        return "s-maxage=31536000" in headers.get("cache-control", "")  # Or it revalidates.
    return "last-modified" in headers or ("etag" in headers and "x-powered-by" not in headers)
