"""Every secret here is drawn at run time, so that none is committed."""

import base64
import json
import random
import string

import pytest

from coherence.model.quoting import one_line, quoted
from coherence.model.secrets import Secret, find_secrets, mask

B62 = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
B32 = string.ascii_uppercase + "234567"
draws = random.Random(0)


def draw(length, letters=B62):
    return "".join(draws.choices(letters, k=length))


def jwt(subject):
    parts = [json.dumps(p, separators=(",", ":")) for p in ({"alg": "HS256"}, {"sub": subject})]
    encoded = [base64.urlsafe_b64encode(part.encode()).decode().rstrip("=") for part in parts]
    return ".".join([*encoded, draw(43)])


def pem(body, kind="RSA PRIVATE KEY", newline="\n"):
    return newline.join([f"-----BEGIN {kind}-----", *body, f"-----END {kind}-----"])


TOKENS = [
    ("GitHub token", "ghp_" + draw(36)),
    ("GitHub token", "github_pat_" + draw(22) + "_" + draw(59)),
    ("GitLab token", "glpat-" + draw(20)),
    ("AWS access key", "AKIA" + draw(16, B32)),
    ("Anthropic key", "sk-ant-api03-" + draw(93, B62 + "-_") + "AA"),
    ("OpenAI key", "sk-proj-" + draw(120, B62 + "-_")),
    ("OpenAI key", "sk-" + draw(48)),
    ("Google API key", "AIza" + draw(35)),
    ("Slack token", f"xoxb-{draw(12, string.digits)}-{draw(24)}"),
    ("Stripe key", "sk_live_" + draw(24)),
    ("npm token", "npm_" + draw(36)),
    ("PyPI token", "pypi-AgE" + draw(80)),
    ("Hugging Face token", "hf_" + draw(34, string.ascii_letters)),
    ("DigitalOcean token", "dop_v1_" + draw(64, HEX)),
    ("SendGrid key", f"SG.{draw(22)}.{draw(43)}"),
    ("JSON Web Token", jwt("account-71")),
    ("private key", pem([draw(64), draw(64)])),
    ("private key", pem([draw(64), draw(64)], "OPENSSH PRIVATE KEY", "\r\n")),
    ("private key", pem([draw(64), draw(64)], "PRIVATE KEY", "\\n")),
]


@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
@pytest.mark.parametrize("around", ["{}", "Café «{}», then", 'API_TOKEN="{}"\r\n', "a\\n{}."])
def test_a_token_is_found_exactly(kind, token, around):
    text, start = around.format(token), around.index("{")

    assert find_secrets(text) == [Secret(kind, start, start + len(token))]
    assert mask(text) == mask(mask(text)) == around.format(f"[masked {kind}]")


@pytest.mark.parametrize(
    ("around", "value"),
    [
        ("postgres://shop:{}@db.shop.io:5432/shop", draw(10)),
        ("redis://:{}@localhost", draw(24)),
        ("https://me:{}@git.shop.io/a.git", "w1nter@" + draw(4)),
        ("aws_secret_access_key = {}", draw(40, B62 + "/+")),
        ("export DB_PASSWORD={}", draw(20)),
        ('{{"apiKey": "{}"}}', draw(32, HEX)),
        ('{{\\"client_secret\\":\\"{}\\"}}', draw(32)),
        ("SECRET_KEY: str = '{}'", draw(50, B62 + "!@#%^&*(-_=+)")),
        ("WANDB_API_KEY:\t{}", draw(40, HEX)),
        ("The password is {}.", draw(20)),
        ("curl 'https://shop.io/?access_token={}&page=2'", draw(32)),
        ("curl -H 'Authorization: Bearer {}'", draw(40)),
        ("https://hooks.slack.com/services/{}", f"T{draw(8, B32)}/B{draw(8, B32)}/{draw(24)}"),
    ],
    ids=lambda value: value if "{}" in value else "",
)
def test_only_the_value_is_a_secret(around, value):
    text = around.format(value)

    assert [text[start:end] for _, start, end in find_secrets(text)] == [value]
    assert find_secrets(mask(text)) == []


def test_nearly_all_random_assigned_values_are_found():
    found = sum(bool(find_secrets(f"api_key = '{draw(32)}'")) for _ in range(1000))

    assert found >= 980


@pytest.mark.parametrize(
    "text",
    [
        "ghp_" + "x" * 36,
        "AKIA" + "IOSFODNN7EXAMPLE",
        "sk-ant-api03-" + "your-key-goes-right-here-and-nowhere-else",
        "sk-learn-is-not-the-name-of-the-package-that-we-use",
        jwt("1234567890"),
        pem(["..."]),
        pem([draw(64)], "PUBLIC KEY"),
        "postgres://user:password@db.shop.io/shop",
        "postgres://shop:shop@db:5432/shop",
        "postgres://shop:${DB_PW}@db.shop.io/shop",
        "https://shop.io:8443/@scope/name",
        "password = os.environ['SHOP_DATABASE_PASSWORD']",
        "token = getAccessTokenV2ForUser(account)",
        "credential: HttpApiSecurity.HttpApiSecurity.Type",
        'TOKEN_URL = "https://shop.io/oauth2/v4/token"',
        "api_key: <your-api-key-here>",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        f"Reverted the token change in {draw(40, HEX)}",
        f"token = {draw(40, HEX)}",
        f"token = '{'-'.join(draw(n, HEX) for n in (8, 4, 4, 4, 12))}'",
        f"next_page_token = '{draw(32)}'",
        f"password_hash = '{draw(32, HEX)}'",
        "The secret is well-understood-by-everyone, and a bearer token-based-authentication too.",
        "lone \ud800 surrogate in a token",
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_what_is_no_secret_passes(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "unit",
    ["eyJ.eyJ", "token=", "://a:", "sk-proj-", "-----BEGIN " + "PRIVATE KEY-----", "bearer "],
)
def test_a_megabyte_of_near_misses_is_read_to_its_end(unit):
    text = unit * (1_000_000 // len(unit)) + "; " + TOKENS[0][1]

    assert find_secrets(text)[-1].end == len(text)


def test_quoting_masks_before_it_cuts():
    token = TOKENS[0][1]

    assert quoted(f"use {token}") == "«use [masked GitHub token]»"
    assert one_line(token, 12) == "[masked Git…"
    assert one_line(" " * 300 + token, 40) == "[masked GitHub token"


def test_a_key_without_its_end_is_masked():
    assert mask(pem([draw(64)] * 3)[:150]) == "[masked private key]"
