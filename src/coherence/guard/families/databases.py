"""Database clients and migration tools."""

import re

from coherence.guard.model import Call, Probe, Rule
from coherence.guard.statements import harmful_statement
from coherence.guard.trials import is_on_a_trial_database
from coherence.shell.model import Command
from coherence.shell.options import read_options

_BACK_UP = "take a backup and leave it to a person, or use a database whose name has `test` in it"
_FORWARD = "write a new migration that goes forward"
_SQL_CLIENTS = (
    "psql|pgcli|mysql|mariadb|mycli|sqlite3|litecli|duckdb|sqlcmd|usql|cqlsh|snowsql|mongo|mongosh"
    "|clickhouse-client|clickhouse|cockroach|pgexec"
)
_OTHER_CLIENTS = (
    "manage.py|django-admin dbshell, bq query, prisma db execute, wrangler d1 execute, "
    "heroku pg:psql, turso db shell"
)
_VALUE = re.compile(r"\A--?[\w-]+=|\A-[ceQ](?=[A-Za-z]{4})")


def _is_real(call: Call) -> bool:
    return not is_on_a_trial_database(call.command, call.situation)


def _runs_harmful_text(call: Call) -> str:
    command = call.command
    texts = [*(_VALUE.sub("", text) for text in command.argv[1:]), command.stdin or ""]
    stake = next(filter(None, map(harmful_statement, texts)), "")
    return stake if stake and _is_real(call) else ""


def _has(*words: str) -> Probe:
    return lambda call: any(text.lower() in words for text in call.operands) and _is_real(call)


def _lists_every_key(lister: Command) -> bool:
    given = read_options(lister.words[1:], "--pattern")
    if given.has("--scan"):
        return all(word.text == "*" for word in given.values("--pattern"))
    return "*" in lister.argv and "keys" in map(str.lower, lister.argv)


def _empties_redis(call: Call) -> bool:
    said = f"{' '.join(call.operands[:4])} {call.command.stdin or ''}".lower().split()
    sources = (o for word in call.given.operands for o in word.origins)
    is_sweep = not {"del", "unlink"}.isdisjoint(said) and any(map(_lists_every_key, sources))
    return is_sweep or not {"flushall", "flushdb"}.isdisjoint(said[:1] if "get" in said else said)


def _deletes_an_index(call: Call) -> bool:
    return call.is_http_delete and any(
        re.search(r":9200/[^/]+/?\Z", text) for text in call.operands
    )


IN_A_SCRIPT = Rule("database.script", "delete a database's data", _BACK_UP)
RULES = (
    IN_A_SCRIPT,
    Rule(
        "database.statement",
        "delete or overwrite a database's data",
        f"name the rows with WHERE; or {_BACK_UP}",
        f"{_SQL_CLIENTS}, {_OTHER_CLIENTS}",
        probe=_runs_harmful_text,
    ),
    Rule(
        "database.drop",
        "delete a database",
        _BACK_UP,
        "dropdb|pg_dropcluster, mysqladmin|mariadb-admin ... drop",
        probe=_is_real,
    ),
    Rule(
        "database.restore-over",
        "drop what the database holds before restoring",
        "restore into a new database",
        "pg_restore|mongorestore",
        needs="-c --clean --drop",
        unless="-l --list -f",
        valued="-d -h -U -p -j",
        probe=_is_real,
    ),
    Rule(
        "database.flush",
        "delete every key",
        "delete the keys that you mean, by name",
        "redis-cli|valkey-cli",
        valued="-h -p -n -a -u",
        probe=_empties_redis,
    ),
    Rule(
        "database.index",
        "delete a search index",
        _BACK_UP,
        "curl",
        valued="-X --request -H -u",
        probe=_deletes_an_index,
    ),
    Rule(
        "migration.reset",
        "empty or drop the database",
        _FORWARD,
        "prisma migrate reset, manage.py|django-admin|django flush|reset_db|reset_schema, "
        "rails|rake ... db:drop*|db:reset|db:purge*|db:migrate:reset|db:schema:load|db:truncate_all"
        "|db:seed:replant, artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe, "
        "sequelize|sequelize-cli db:drop|db:migrate:undo:all, "
        "typeorm schema:drop, flyway clean, liquibase dropAll|drop-all, mix ecto.drop|ecto.reset, "
        "supabase db reset, diesel|sqlx database reset|drop, dbmate drop, goose ... reset, "
        "migrate drop, dotnet ef database drop, atlas schema clean, "
        "console doctrine:database:drop|doctrine:schema:drop",
        unless="-h",
        probe=_is_real,
    ),
    Rule(
        "migration.reset-task",
        "empty or drop the database",
        _FORWARD,
        "gradle|gradlew ... flywayClean|*:flywayClean|dropAll|*:dropAll|liquibaseDropAll, "
        "mvn|mvnw ... *flyway*:clean|*liquibase*:dropAll, sbt ... flywayClean|*/flywayClean",
        unless="-h -m",
        valued="-x --exclude-task --task -D -P -pl",
        probe=_is_real,
    ),
    Rule(
        "migration.force",
        "change the schema even where that drops data",
        _FORWARD,
        "prisma db push, drizzle-kit push",
        needs="--force-reset --accept-data-loss --force",
        probe=_is_real,
    ),
    Rule(
        "migration.undo-all",
        "undo every migration, and drop their tables",
        _FORWARD,
        "manage.py|django-admin|django migrate, alembic downgrade, flask db downgrade, "
        "rails|rake db:migrate",
        unless="--fake --plan --sql",
        probe=_has("zero", "base", "version=0"),
    ),
    Rule(
        "migration.rollback-all",
        "undo every migration, and drop their tables",
        _FORWARD,
        "knex migrate:rollback, migrate down, mix ecto.rollback",
        needs="--all -all",
        probe=_is_real,
    ),
)
