"""What credentials look like. Of two rows that start at one place, the earlier names it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from coherence.model.secrets import plausible


class Format(NamedTuple):
    kind: str
    hints: str  # In lower case. The pattern is tried only on a line that holds one.
    pattern: str  # With a group `secret`. A repeat is bounded, or no match can start inside it.
    is_real: Callable[[re.Match[str]], bool] = plausible.is_issued
    spans_lines: bool = False


def _token(kind: str, hints: str, pattern: str) -> Format:
    # A token may follow an escaped line break, as in JSON.
    return Format(kind, hints, rf"(?:(?<![\w-])|(?<=\\[nt]))(?P<secret>{pattern})(?![^\W_])")


_B62 = "[A-Za-z0-9]"
_HEX = "[0-9a-f]"
_NAMES = (
    r"secret|token|passw(?:or)?d|passphrase|credential|[_.]pwd|_pass(?![a-z])|_auth(?![a-z])"
    r"|(?:api|access|account|auth|app|private|signing|encryption|master|license)[_ -]?key"
)
_ASSIGNED = (
    rf"(?i:{_NAMES})(?P<tail>[\w-]{{0,24}}+)"
    r"""(?:\\?["'`]\]?)?(?:[ \t]{0,40}+(?:: ?\w{1,12} ?=|:=|=>|[=:])[ \t]{0,40}+| is )"""
    r"""(?:b?\\?(?P<quote>["'`]))?"""
    r"""(?P<secret>(?(quote)[^\s"'`\\]{12,512}+|[\w+/~!@#$%^*.=-]{12,512}(?<!\.)))"""
)

FORMATS = (
    Format(
        "private key",
        "-----begin",
        # The end may have been cut off.
        r"(?P<secret>-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"""(?P<body>(?:[\w\s+/=\\:,."'>#]|-(?!-))*+)(?:-----END [A-Z0-9 ]{0,40}-----)?)""",
        plausible.is_key_material,
        spans_lines=True,
    ),
    _token("age key", "age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    _token("Anthropic key", "sk-ant-", r"sk-ant-[a-z]{3,8}\d\d-[\w-]{32,}+"),
    _token("Atlassian token", "atatt3", r"ATATT3[\w=-]{100,400}+"),
    _token("AWS access key", "akia asia abia acca", r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z2-7]{16}"),
    _token("Azure client secret", "q~", r"[\w~.]{3}\dQ~[\w~.-]{31,34}+"),
    _token("Databricks token", "dapi", rf"dapi{_HEX}{{32}}"),
    _token("DigitalOcean token", "_v1_", rf"do[opr]_v1_{_HEX}{{64}}"),
    _token("Docker Hub token", "dckr_", r"dckr_[po]at_[\w-]{27,}+"),
    _token("Doppler token", "dp.", rf"dp\.(?:pt|st|sa|ct)\.(?:[\w-]{{2,35}}\.)?{_B62}{{40,44}}"),
    _token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", rf"gh[pousr]_{_B62}{{30,}}+"),
    _token("GitHub token", "github_pat_", r"github_pat_\w{50,}+"),
    _token("GitLab token", "glpat- glptt- glrt- gldt-", r"gl(?:pat|ptt|rt|dt)-[\w-]{20,}+"),
    _token("Google API key", "aiza", r"AIza[\w-]{35}"),
    _token("Google OAuth secret", "gocspx- ya29.", r"GOCSPX-[\w-]{28}|ya29\.[\w-]{40,}+"),
    _token("Grafana token", "glsa_", rf"glsa_{_B62}{{32}}_{_HEX}{{8}}"),
    _token("Groq key", "gsk_", rf"gsk_{_B62}{{48,}}+"),
    _token("Hugging Face token", "hf_", rf"hf_{_B62}{{34,40}}"),
    _token("Linear key", "lin_api_", rf"lin_api_{_B62}{{40}}"),
    _token("Notion token", "ntn_", rf"ntn_{_B62}{{40,}}+"),
    _token("npm token", "npm_", rf"npm_{_B62}{{36}}"),
    _token("OpenAI key", "sk-", rf"sk-(?:(?:proj|svcacct|admin)-[\w-]{{32,}}+|{_B62}{{32,}}+)"),
    _token("OpenRouter key", "sk-or-", rf"sk-or-v1-{_HEX}{{64}}"),
    _token("Perplexity key", "pplx-", rf"pplx-{_B62}{{48}}"),
    _token("PostHog personal key", "phx_", rf"phx_{_B62}{{40,}}+"),
    _token("Postman key", "pmak-", rf"PMAK-{_HEX}{{24}}-{_HEX}{{34}}"),
    _token("PyPI token", "pypi-age", r"pypi-AgE[\w-]{50,}+"),
    _token("RubyGems key", "rubygems_", rf"rubygems_{_HEX}{{48}}"),
    _token("SendGrid key", "sg.", r"SG\.[\w-]{22}\.[\w-]{43}"),
    _token("Sentry token", "sntry", r"sntry[su]_[\w+/=]{60,}+"),
    _token("Shopify token", "shpat_ shpca_ shppa_ shpss_", rf"shp(?:at|ca|pa|ss)_{_HEX}{{32}}"),
    _token("Slack token", "xox xapp-", r"(?:xox[abeprs]|xapp)-\d[\w-]{20,}+"),
    _token("Stripe key", "k_live_ k_test_", rf"[sr]k_(?:live|test)_{_B62}{{20,}}+"),
    _token("Stripe webhook secret", "whsec_", rf"whsec_{_B62}{{32,}}+"),
    _token("Supabase key", "sbp_ sb_secret_", rf"sbp_{_HEX}{{40}}|sb_secret_[\w-]{{24,}}+"),
    _token("Tailscale key", "tskey-", r"tskey-[a-z]{3,8}-[\w-]{30,}+"),
    _token("Vault token", "hvs. hvb.", r"hv[sb]\.[\w-]{24,}+"),
    _token("xAI key", "xai-", rf"xai-{_B62}{{60,}}+"),
    Format("Telegram token", ":aa", r"(?<!\d)(?P<secret>\d{8,10}:AA[\w-]{33})(?![\w-])"),
    Format(
        "Slack webhook",
        "hooks.slack.com",
        rf"hooks\.slack\.com/services/(?P<secret>T\w{{8,12}}/B\w{{8,12}}/{_B62}{{24}})",
    ),
    Format("Discord webhook", "/api/webhooks/", r"/webhooks/\d{17,20}/(?P<secret>[\w-]{60,}+)"),
    Format(
        "JSON Web Token",
        ".eyj",
        r"(?:(?<![\w-])|(?<=\\[nt]))"
        r"(?P<secret>eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.(?P<signature>[\w-]{20,}+))",
        plausible.is_signed_token,
    ),
    Format(
        "password in a URL",
        "://",
        r"""://(?P<user>[^\s:/?#"'`]{0,128}+):(?P<secret>[^\s/"'`]{1,256})@(?P<host>[\w.-]++)""",
        plausible.is_url_password,
    ),
    Format(
        "authorization header",
        "bearer basic authorization",
        r"""(?i:bearer|authorization["']?[:=] ?["']?(?:basic|token)) """
        r"""(?P<secret>[\w.~+/=-]{16,}+)""",
        plausible.is_random_value,
    ),
    Format(
        "secret value",
        "secret token pass pwd credential key _auth",
        _ASSIGNED,
        plausible.is_assigned_secret,
    ),
)
