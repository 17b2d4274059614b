"""Every rule. Where several fit one place, the earliest names it."""

from coherence.trust.rules import crypto, injection, instructions, secrets, supply, web

RULES = (
    *supply.RULES,
    *injection.RULES,
    *web.RULES,
    *crypto.RULES,
    *secrets.RULES,
    *instructions.RULES,
)
BY_ID = {rule.id: rule for rule in RULES}
