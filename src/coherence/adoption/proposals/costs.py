"""What is at stake in a piece of code, judged by what it calls and, failing that, by its name."""

import posixpath
import re
from typing import NamedTuple


class Cost(NamedTuple):
    name: str
    weight: float
    harm: str  # Follows "a direct use".


MONEY = Cost("money", 5, "moves money")
CREDENTIALS = Cost("credentials", 5, "handles credentials")
SUBPROCESS = Cost("subprocess", 4, "starts a process")
STORAGE = Cost("storage", 4, "reaches stored data")
NETWORK = Cost("network", 3, "reaches the network")

# Dotted names from the library down. `*` stands for anything, and a package's slashes are dots.
_CALLS = {
    MONEY: """stripe.* stripe braintree.* paypalrestsdk.* paypalcheckoutsdk.* adyen.* razorpay.*
        razorpay mollie.* paddle_billing.* chargebee.* recurly.* gocardless_pro.* plaid.*
        @paypal.* @paddle.* @mollie.* @adyen.* @lemonsqueezy.* @polar-sh.sdk.*""",
    CREDENTIALS: """bcrypt.* bcryptjs.* argon2.* passlib.* pwdlib.* jwt.encode jwt.decode
        jose.* jsonwebtoken.* itsdangerous.*er keyring.* keytar.* hvac.* pyotp.* otplib.* nacl.*
        cryptography.fernet.* cryptography.*.ciphers.* cryptography.*.kdf.* cryptography.*private*
        Crypto.Cipher.* Cryptodome.Cipher.* hmac.new hmac.digest hashlib.pbkdf2_hmac hashlib.scrypt
        crypto.createCipheriv crypto.createDecipheriv crypto.createHmac crypto.createSign
        crypto.pbkdf2* crypto.scrypt* ldap.initialize ldap3.Connection iron-session.* fido2.*Server
        werkzeug.security.*password* authlib.*.OAuth* django.core.signing.*Signer""",
    SUBPROCESS: """subprocess.run subprocess.Popen subprocess.call subprocess.check_*
        subprocess.get* os.system os.popen os.exec* os.spawn* os.posix_spawn* pty.spawn
        asyncio*.create_subprocess_* anyio.*_process pexpect.* child_process.* execa execa.*
        cross-spawn cross-spawn.* shelljs.exec node-pty.spawn docker.from_env docker.*Client""",
    STORAGE: """sqlite3.connect aiosqlite.connect psycopg*.connect psycopg*Pool asyncpg.connect
        asyncpg.create_pool pymysql.connect MySQLdb.connect mysql*.connect mysql*.create*
        duckdb.connect sqlalchemy*.create_*engine sqlalchemy*sessionmaker sqlalchemy*scoped_session
        sqlmodel.create_engine peewee.*Database redis*Redis redis*from_url redis*Pool
        redis.createClient ioredis ioredis.* @upstash.redis.* pymongo*Client motor*Client
        mongodb.MongoClient mongoose.connect mongoose.createConnection boto3.client boto3.resource
        boto3*Session minio.Minio minio.Client @aws-sdk.client-*Client google.cloud.*Client
        azure.storage.*Client elasticsearch.*Elasticsearch opensearchpy.*OpenSearch shelve.open
        dbm.open lmdb.open *.PrismaClient pg.Pool pg.Client postgres knex knex.knex drizzle*.drizzle
        kysely.Kysely typeorm.DataSource sequelize.Sequelize better-sqlite3 sqlite.DatabaseSync
        @clickhouse.client*.createClient clickhouse*.*lient @supabase.*.create*Client
        @libsql.client.createClient django.db.connection*.cursor shutil.rmtree os.replace
        os.rename atomicwrites.* fs*.writeFile* fs*.rm fs*.rmSync localStorage.* sessionStorage.*
        indexedDB.open""",
    NETWORK: """requests.get requests.post requests.put requests.patch requests.delete
        requests.head requests.request requests*.Session requests.session httpx.get httpx.post
        httpx.put httpx.patch httpx.delete httpx.request httpx.stream httpx.*Client
        httpx.*Transport aiohttp*.ClientSession aiohttp.request aiohttp*Connector urllib*.urlopen
        urllib*.urlretrieve urllib*.build_opener urllib3.*Manager http.client.*Connection
        pycurl.Curl socket.create_connection smtplib.SMTP* aiosmtplib.* ftplib.FTP* imaplib.IMAP*
        paramiko.SSHClient asyncssh.connect websockets*.connect grpc*_channel paho*.Client
        pika.*Connection kafka.*Producer confluent_kafka.Producer kafkajs.Kafka amqplib.connect
        twilio*.Client twilio sendgrid.*Client @sendgrid.mail.* nodemailer.createTransport
        resend.* apprise.Apprise django.core.mail.send* django.core.mail.get_connection
        openai.*OpenAI openai anthropic.*Anthropic @anthropic-ai.sdk fetch node-fetch cross-fetch
        undici.* axios axios.get axios.post axios.put axios.patch axios.delete axios.request
        axios.create got got.* ky ky.* ofetch.* superagent.* http.request https.request https.get
        XMLHttpRequest WebSocket EventSource navigator.sendBeacon""",
}
GLOBALS = frozenset(
    {
        *("fetch", "localStorage", "sessionStorage", "indexedDB", "navigator"),
        *("XMLHttpRequest", "WebSocket", "EventSource"),
    }
)
_PATTERNS = {
    cost: re.compile("|".join(re.escape(name).replace(r"\*", ".*") for name in names.split()))
    for cost, names in _CALLS.items()
}
_PIECES = [re.findall(r"[^.*]+", name) for names in _CALLS.values() for name in names.split()]
_INERT = re.compile(r"(?:Error|Exception|Invalid\w*|Expired\w*|Warning)$")
_SECRET = r"[A-Z0-9_]*(?:SECRET|PASSWORD|_TOKEN|(?:API|PRIVATE|SIGNING|ENCRYPTION|SECRET)_KEY)"
SECRET_READ = re.compile(
    rf"""\b(?:environ|getenv|env|settings)(?:\.get)?[.(\[]["']?({_SECRET})\b"""
)
# Calls on an object of unknown type, whose usual name tells what it is.
_SPELLED = {
    STORAGE: re.compile(
        r"\b(?:cursor|conn|connection|db|session)\.(?:execute(?:many|script)?|commit)(?=\()"
    ),
    NETWORK: re.compile(r"\b(?:message|msg|email)\.send(?=\()"),
}
_SAFEGUARDS = {
    "checks": re.compile(
        r"\b(?:raise|throw)\b"
        r"|(?:\b|_)(?:check|verify|validate|authori[sz]e|ensure|require|sanitize)(?![a-z])\w*\("
    ),
    "lock": re.compile(r"(?:(?<![a-z])lock|Lock)\b"),
    "transaction": re.compile(r"transaction|atomic|rollback"),
    "retries": re.compile(r"[Rr]etr(?:y|ies)"),
    "clean-up": re.compile(r"\bfinally\b"),
}
# Making a lock for others to take guards nothing.
_NEW_LOCK = re.compile(r"^[^=\n]+= *[\w.]*Lock\(\) *$", re.MULTILINE)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PAYING = frozenset({"charge", "refund", "payout", "debit", "withdraw"})
_AMOUNTS = frozenset({"cents", "amount", "currency", "payment", "invoice"})
_SECRETS = frozenset({"secret", "secrets", "token", "tokens", "passwords", "credentials"})
_STORES = frozenset({"store", "storage", "db", "database"})
_TELLING = re.compile(
    r"SECRET|PASSWORD|TOKEN|_KEY|\.execute|\.commit|\.send|harge|efund|ayout|debit|ithdraw"
)
_RECORDS = frozenset({"rows", "records"})
_GUARDING = frozenset(
    {"is", "has", "can", "check", "verify", "validate", "require", "ensure", "safe", "guard"}
)


def may_cost(module: str, text: str) -> bool:
    """Whether a file is worth parsing."""
    return bool(
        _is_store(module)
        or _TELLING.search(text)
        or any(all(piece in text for piece in pieces) for pieces in _PIECES)
    )


def cost_of_call(dotted: str) -> Cost | None:
    found = (cost for cost, pattern in _PATTERNS.items() if pattern.fullmatch(dotted))
    return None if _INERT.search(dotted) else next(found, None)


def costs_spelled(text: str) -> list[tuple[Cost, re.Match[str]]]:
    return [(cost, found) for cost, form in _SPELLED.items() if (found := form.search(text))]


def cost_by_name(name: str, module: str, text: str, holds_data: bool) -> Cost | None:
    """One word alone says little: a battery has a charge, and a parser has tokens."""
    words = words_of(name)
    if _PAYING.intersection(words) and _AMOUNTS.intersection(words_of(text)):
        return MONEY
    if holds_data and _SECRETS.intersection(words[-1:]):
        return CREDENTIALS
    if _is_store(module) and _RECORDS.intersection(words[-1:]):
        return STORAGE
    return None


def safeguards_in(text: str) -> tuple[str, ...]:
    """What going around this code would skip."""
    text = _NEW_LOCK.sub("", text)
    return tuple(name for name, form in _SAFEGUARDS.items() if form.search(text))


def is_named_as_guard(name: str) -> bool:
    """Such a thing should gain callers, not be kept from them."""
    return not _GUARDING.isdisjoint(words_of(name))


def _is_store(module: str) -> bool:
    return not _STORES.isdisjoint(words_of(posixpath.basename(module)))


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
