"""What the config's `ui` section has stopped comparing."""

from collections.abc import Iterator

from coherence.model.quoting import quoted
from coherence.model.weakenings import Weakening
from coherence.weakening.comparison import Comparison
from coherence.weakening.settings import in_config


def ui_weakenings(comparison: Comparison) -> Iterator[Weakening]:
    was, now = comparison.before.config.ui, comparison.after.config.ui

    def loosened(key: str, sentence: str, *meaning: object) -> Weakening:
        return in_config(comparison, "ui", ("ui", key) if key else ("ui",), sentence, *meaning)

    if was is None or was == now:
        return
    if now is None:
        yield loosened("", "`ui` was taken out, so UI edits go undeclared and unverified.")
        return
    for key in ("app", "framework", "typecheck", "build", "serve"):
        if (value := getattr(now, key)) != getattr(was, key):
            yield loosened(key, f"`ui.{key}` changed, and with it what is verified.", value)
    for route, selectors in now.masks.items():
        for each in (each for each in selectors if each not in was.masks.get(route, ())):
            sentence = f"`ui.masks` now hides {quoted(each)} on {quoted(route)} from comparison."
            yield loosened("masks", sentence, route, each)
    for route in (route for route in was.routes if route not in now.routes):
        yield loosened("routes", f"`ui.routes` no longer has {quoted(route)} rendered.", route)
    for route in (route for route in was.examples if route not in now.examples):
        yield loosened("examples", f"`ui.examples` no longer has {quoted(route)} rendered.", route)
    if was.login_state and not now.login_state:
        yield loosened("loginState", "`ui.loginState` was taken out, so no page behind it is seen.")
    if now.most_routes < was.most_routes:
        yield loosened("mostRoutes", "`ui.mostRoutes` was lowered.", now.most_routes)
