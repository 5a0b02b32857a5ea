"""Prints what a migration sent, in the form of tests/migrations/tools/*.txt.

    sent-statements.py log < LOG             a server's log, with log_line_prefix = '%v '
    sent-statements.py KEY < report.json     KEY is steps or rollback_steps
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby

# A transaction's name, and SQL that was sent in it.
Query = tuple[str, str]

TOKEN = re.compile(
    r"""--[^\n]* | /\*.*?\*/ | '[^']*' | "[^"]*" | (\$\w*\$).*?\1 | .""", re.DOTALL | re.VERBOSE
)
# The server starts each further line of an entry with a tab.
ENTRY = re.compile(
    r"^(\d+/\d+) LOG:  (?:statement|execute [^:]+): (.*(?:\n\t.*)*)", re.MULTILINE
)
CONTROL = re.compile(r"(BEGIN|START TRANSACTION|COMMIT|END|ROLLBACK)\b", re.IGNORECASE)
BOOKKEEPING = re.compile(
    r"\b(schema_migrations|gorp_migrations|schemaversion|information_schema)\b"
    r"|^select (current_schema|quote_ident)\b|^show search_path$",
    re.IGNORECASE,
)


def split(sql: str) -> list[str]:
    """The statements in `sql`, without comments, and with white space collapsed."""
    statements = [""]
    for match in TOKEN.finditer(sql):
        token = match[0]
        if token == ";":
            statements.append("")
        else:
            statements[-1] += " " if token.startswith(("--", "/*")) else token
    return [" ".join(text.split()) for text in statements if text.strip()]


def from_log(log: str) -> Iterator[Query]:
    for transaction, sql in ENTRY.findall(log):
        for statement in split(sql):
            if not BOOKKEEPING.search(statement):
                yield transaction, statement


def from_report(report: str, key: str) -> Iterator[Query]:
    for step in json.loads(report)["gate"].get(key, []):
        # A step is one statement. One that was cut in the wrong place must show as such.
        yield str(step["transaction"]), "; ".join(split(step["sql"]))


def render(queries: Iterable[Query]) -> str:
    kept = (query for query in queries if not CONTROL.match(query[1]))
    transactions = groupby(kept, key=lambda query: query[0])
    return "\n\n".join("\n".join(sql for _, sql in group) for _, group in transactions)


if __name__ == "__main__":
    source, text = sys.argv[1], sys.stdin.read()
    print(render(from_log(text) if source == "log" else from_report(text, source)))
