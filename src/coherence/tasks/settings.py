"""The user's own settings for tasks. No repository can name a program or a price."""

from msgspec import Struct

from coherence.hosts.headless.run import Usage
from coherence.model.problems import InputError
from coherence.tasks.model import Cost
from coherence.workspace.config import Name, Positive
from coherence.workspace.folders import config_folder
from coherence.workspace.settings_file import SettingsFile


class Price(Struct, frozen=True, rename="camel"):
    """Dollars for a million tokens."""

    input: Positive | None = None
    output: Positive | None = None
    cached_input: Positive | None = None


class Settings(Struct, frozen=True):
    prices: dict[str, Price] = {}  # By model, or else by agent.
    free: tuple[Name, ...] = ()  # Agents that the budget does not concern.
    agents: dict[str, tuple[str, ...]] = {}  # Command templates.

    def price(self, agent: str, model: str) -> Price | None:
        return self.prices.get(model) or self.prices.get(agent)

    def cost(self, agent: str, model: str, usage: Usage) -> Cost:
        if usage.cost:
            return Cost(usage.cost, "reported")
        price = self.price(agent, model)
        if not (price and price.input and price.output and usage.input + usage.output):
            return Cost()
        total = (usage.input - usage.cached) * price.input + usage.output * price.output
        return Cost((total + usage.cached * (price.cached_input or price.input)) / 1e6, "estimate")


def settings_path() -> str:
    return str(config_folder() / "tasks.json")


def read_settings() -> Settings:
    file = SettingsFile(config_folder(), settings_path())
    settings = file.read(Settings)
    for name, price in settings.prices.items():
        if not (price.input and price.output):
            file.report(("prices", name), "This price is not whole.", 'Give "input" and "output".')
    for name, template in settings.agents.items():
        if not template:
            file.report(("agents", name), "This agent has no command.", "List its words.")
    if file.problems:
        raise InputError("\n".join(map(str, file.problems)))
    return settings
