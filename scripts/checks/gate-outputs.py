"""Reads the CI files of `headroom check` back: gate-outputs.py FOLDER TABLE MIGRATION.

Needs Debian's python3-markdown-it.
"""

import re
import sys
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from markdown_it import MarkdownIt


def check_junit(text: str, table: str) -> None:
    failure = ElementTree.fromstring(text).find(".//failure")
    assert failure is not None and table in failure.attrib["message"], "junit.xml lost the name"


def check_markdown(text: str, table: str) -> None:
    blocks = MarkdownIt("commonmark").enable("table").parse(text)
    inlines = [block.children or [] for block in blocks if block.type == "inline"]
    kinds = {block.type for block in blocks} | {part.type for parts in inlines for part in parts}
    assert not kinds & {"html_block", "html_inline", "code_inline"}, "the name became markup"
    lines = ["".join(part.content for part in parts) for parts in inlines]
    assert any(table in line for line in lines), "the Markdown lost the name"
    assert "Not checked" in lines, "a fence was left open"


def check_annotations(text: str, table: str, migration: str) -> None:
    command = re.fullmatch(r"::error file=([^,:\n]+),line=1,title=migration-blocks::(.*)\n", text)
    assert command, "the annotation is not one well-formed line"
    assert unquote(command[1]) == migration and table in unquote(command[2])


def main(folder: Path, table: str, migration: str) -> None:
    check_junit((folder / "junit.xml").read_text(), table)
    check_markdown((folder / "summary.md").read_text(), table)
    check_markdown((folder / "report.md").read_text(), table)
    check_annotations((folder / "annotations.txt").read_text(), table, migration)


main(Path(sys.argv[1]), sys.argv[2], sys.argv[3])
