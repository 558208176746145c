"""Queries that destroy data."""

from jev_server.model.text import Pattern, any_of, word_set
from jev_server.programs.acts.act import Act

FILE_CLIENTS = word_set("duckdb litecli sqlite sqlite3")
CLIENTS = FILE_CLIENTS | word_set(
    "clickhouse clickhouse-client cockroach cqlsh influx mariadb mongo mongosh mycli mysql pgcli psql redis-cli "
    "snowsql sqlcmd sqlplus usql"
)
FOR_TESTS = Pattern(r"_ENV=test\b|--env[= ]test|(?<![\w.-])(?:[\w-]{1,60}_test|test_?db)(?![\w.-])")
"""A database that test runs make and drop as a matter of course."""

NOT_CODE = Pattern(r"'[^'\n]*+'|(?<!\S)-- [^\n]*|/\*[^*]*+\*/")
NAME = r"""[`"\[]?([\w.]+)"""
STATEMENT = r"(?:^|[;=]|(?<=-[ce]))\s{0,40}"
DESTRUCTIVE = any_of(
    rf"{STATEMENT}drop\s+(?:table|database|schema|keyspace|measurement|owned\s+by)\s+(?:if\s+exists\s+)?{NAME}",
    rf"{STATEMENT}truncate\s+(?:table\s+)?{NAME}",
    rf"{STATEMENT}delete\s+from\s+{NAME}",
    rf"{STATEMENT}alter\s+table\s+{NAME}\S?\s+drop\s+(?!constraint|index|key|foreign|primary)",
    rf"{STATEMENT}update\s+{NAME}\S?\s+set\b(?![^;]{{0,2000}}\bwhere\b)",
    r"\.(?:(\w+)\.)?(?:dropDatabase|drop|deleteMany|remove)\(",
    rf"{STATEMENT}flush(?:all|db)\b",
)
TEMPORARY = Pattern(rf"create\s+temp(?:orary)?\s+table\s+{NAME}")
ROLLED_BACK = Pattern(r"\brollback\b")
COMMITTED = Pattern(r"\bcommit\b")


def query_acts(client: str, query: str) -> list[Act]:
    code = NOT_CODE.sub("''", query).replace("''\n", "\n")
    if ROLLED_BACK.search(code) and not COMMITTED.search(code):
        return []
    temporary = {match[1] for match in TEMPORARY.finditer(code)}
    hit = [match[match.lastindex] if match.lastindex else "" for match in DESTRUCTIVE.finditer(code)]
    tables = [name for name in hit if name not in temporary]
    if not tables:
        return []
    harmless = client not in FILE_CLIENTS and bool(FOR_TESTS.search(query))
    return [Act("database", client, tuple(dict.fromkeys(filter(None, tables))), harmless)]
