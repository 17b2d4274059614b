"""Weak cryptography, and checks of certificates and signatures that are turned off."""

from coherence.trust.rules.model import Call, Rule, Setting
from coherence.trust.sites import fixed, named, no, says, spells

_PY_HASHES = "hashlib.md5 hashlib.sha1 *.MD5 *.SHA1"
_FOR_SECURITY = no(says(("usedforsecurity",), "^false$"))
_WEAK_HASH = says((0, "name"), r"^(?:md[245]|sha-?1)$")
_KEYS = "*token *Token *TOKEN *secret *Secret *SECRET *password *Password *nonce *salt otp *_otp"
_HTTP_CLIENT = r"(?i)requests|httpx|session|client|\.(?:get|post|put|patch|delete|head|request)$"
_SMALL = r"^(?:512|768|1024)$"

RULES = (
    Rule(
        "jwt.unverified",
        "high",
        347,
        "A token is read with its signature check turned off",
        "Verify it with the key and a fixed list of algorithms.",
        python=(
            Setting("verify_signature", "False"),
            Setting("verify", "False", (named(r"jwt\.decode$"),)),
        ),
        script=(Call("jwt-simple.decode", (says((2,), "^true$"),)),),
    ),
    Rule(
        "jwt.none",
        "high",
        347,
        "A token may use the algorithm `none`, which has no signature",
        "Allow only the algorithm that you sign with.",
        python=(
            Call("*.decode *.encode", (says(("algorithms", "algorithm"), "(?m)^none$"),), "jwt"),
        ),
        script=(
            Call(
                "jsonwebtoken.verify jsonwebtoken.sign",
                (says(("algorithms", "algorithm"), "(?m)^none$"),),
            ),
        ),
    ),
    Rule(
        "jwt.decoded",
        "medium",
        347,
        "A token is read by a function that checks no signature",
        "Use the library's verifying function before you act on the claims.",
        python=(Call("*.get_unverified_claims"),),
        script=(Call("jsonwebtoken.decode jose.decodeJwt"),),
    ),
    Rule(
        "jwt.expiry",
        "medium",
        613,
        "An expired token is accepted",
        "Leave the check on, and refresh the token.",
        python=(Setting("verify_exp", "False"),),
        script=(Setting("ignoreExpiration", "true"),),
    ),
    Rule(
        "jwt.fixed-key",
        "high",
        321,
        "Tokens are signed with a key that stands in the source",
        "Read the key from the environment, and replace this one.",
        python=(
            Call(
                "jwt.encode jwt.decode jose.jwt.encode jose.jwt.decode", (fixed((1, "key")),), "jwt"
            ),
        ),
        script=(Call("jsonwebtoken.sign jsonwebtoken.verify", (fixed((1,)),)),),
    ),
    Rule(
        "tls.unverified",
        "high",
        295,
        "The server's certificate is not checked",
        "Leave the check on. For a private authority, pass its certificate.",
        python=(
            Setting("verify", "False", (named(_HTTP_CLIENT),)),
            Setting("verify_ssl verify_certs", "False", (spells(r"^\w+="),)),
            Setting("ssl", "False", (named(r"aiohttp|(?i:session)\S*\.(?:get|post|request)$"),)),
            Setting("verify_mode cert_reqs", r"""(?:[\w.]*\.|["'])?CERT_NONE"""),
            Call("ssl._create_unverified_context"),
            Setting("_create_default_https_context", r"[\w.]*_create_unverified_context"),
        ),
        script=(
            Setting("rejectUnauthorized strictSSL", "false"),
            Setting("NODE_TLS_REJECT_UNAUTHORIZED", r"""["']?0"""),
        ),
        bandit="323 501",
    ),
    Rule(
        "tls.hostname",
        "medium",
        297,
        "A certificate for any host is accepted",
        "Leave the check of the host's name on.",
        python=(Setting("check_hostname assert_hostname", "False"),),
        script=(Setting("checkServerIdentity", r"[^\n]{0,40}=>\s*(?:undefined|null|\{\s*\})"),),
    ),
    Rule(
        "tls.old-version",
        "medium",
        326,
        "A broken version of TLS is allowed",
        "Require TLS 1.2 or later.",
        python=(
            Call("ssl.SSLContext", (spells(r"PROTOCOL_(?:SSLv[23]|TLSv1|TLSv1_1)\b"),)),
            Setting("ssl_version minimum_version", r"[\w.]*(?:SSLv[23]|TLSv1|TLSv1_1)\b"),
        ),
        script=(
            Setting(
                "minVersion secureProtocol", r"""["'](?:TLSv1(?:[._]1)?|SSLv3)(?:_method)?["']"""
            ),
        ),
        bandit="502",
    ),
    Rule(
        "ssh.any-host",
        "medium",
        322,
        "An unknown SSH host key is accepted",
        "Load the known hosts, and reject the others.",
        python=(
            Call("*.set_missing_host_key_policy", (spells("AutoAddPolicy|WarningPolicy"),)),
            Setting("known_hosts", "None", (named("asyncssh"),)),
        ),
        bandit="507",
    ),
    Rule(
        "crypto.password-hash",
        "high",
        916,
        "A password goes through a fast hash",
        "Use argon2, scrypt or bcrypt.",
        python=(
            Call(
                "hashlib.md5 hashlib.sha1 hashlib.sha256 hashlib.sha512",
                (spells(r"(?i)passw(?:or)?d", (0,)), _FOR_SECURITY),
            ),
        ),
        script=(
            Call(
                "*.update", (named(r"createHash\(\)"), spells(r"(?i)password", (0,))), "createHash"
            ),
        ),
        bandit="303 324",
    ),
    Rule(
        "crypto.weak-hash",
        "medium",
        328,
        "MD5 and SHA-1 are open to collisions",
        "Use SHA-256. For a checksum in Python, pass `usedforsecurity=False`.",
        python=(
            Call(_PY_HASHES, (named("hashlib|hashes"), _FOR_SECURITY)),
            Call("hashlib.new", (_WEAK_HASH, _FOR_SECURITY)),
        ),
        script=(Call("crypto.createHash", (_WEAK_HASH,)), Call("crypto-js.MD5 crypto-js.SHA1")),
        bandit="303 324",
    ),
    Rule(
        "crypto.weak-cipher",
        "high",
        327,
        "A broken cipher is used",
        "Use AES-GCM or ChaCha20-Poly1305.",
        python=(
            Call("*.new", (named(r"\.(?:DES3?|ARC[24]|Blowfish)\.new$"),), "Crypto"),
            Call("*.TripleDES *.ARC4 *.Blowfish *.IDEA", needs="cryptography"),
        ),
        script=(
            Call("crypto.createCipheriv", (says((0,), r"^(?:des|rc[24]|bf|blowfish)"),)),
            Call("crypto.createCipher"),
        ),
        bandit="304",
    ),
    Rule(
        "crypto.ecb",
        "medium",
        327,
        "ECB mode shows which blocks are alike",
        "Use an authenticated mode, such as GCM.",
        python=(
            Call("*.new", (spells(r"\bMODE_ECB\b"),), "MODE_ECB"),
            Call("*.ECB", needs="cryptography"),
        ),
        script=(Call("crypto.createCipheriv", (says((0,), "-ecb$"),)),),
        bandit="305",
    ),
    Rule(
        "crypto.fixed-iv",
        "medium",
        329,
        "Every message is encrypted with the same initialisation vector",
        "Draw a random one for each message, and send it along.",
        python=(
            Call("*.CBC *.GCM *.CTR", (fixed((0,)),), "cryptography"),
            Call("*.new", (named(r"AES\.new$"), fixed((2, "iv", "nonce"))), "Crypto"),
        ),
        script=(Call("crypto.createCipheriv", (fixed((2,)),)),),
    ),
    Rule(
        "crypto.short-key",
        "medium",
        326,
        "An RSA or DSA key is shorter than 2048 bits",
        "Use 3072 bits, or Ed25519.",
        python=(
            Call("*.generate_private_key", (says(("key_size", -1), _SMALL),)),
            Call("*.generate", (named(r"[RD]SA\.generate$"), says((0, "bits"), _SMALL)), "Crypto"),
        ),
        script=(Setting("modulusLength", r"(?:512|768|1024)\b"),),
        bandit="505",
    ),
    Rule(
        "crypto.weak-random",
        "medium",
        338,
        "A secret is drawn from a predictable generator",
        "Use `secrets` in Python, and `crypto.randomBytes` or `randomUUID` in JavaScript.",
        python=(Setting(_KEYS, r"[^\n]{0,80}(?<![\w.])random\.(?:choice|rand|sample|getrand)"),),
        script=(Setting(_KEYS, r"[^\n]{0,80}\bMath\.random\("),),
        bandit="311",
    ),
)
