#!/usr/bin/env python3
"""usage: study-manual.py PAGE.md...   Prints those pages of docs/ as buildoff-study(5)."""
import re
import sys
from pathlib import Path
from typing import Iterator


def escape(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def prose(text: str) -> str:
    text = re.sub(r"\[([^]]+)\]\([^)]+\)", r"\1", text).replace("\\|", "|")
    return re.sub(r"(`|\*\*)(.+?)\1", r"\\fB\2\\fR", escape(text.strip()))


def convert(page: str) -> Iterator[str]:
    in_code = False
    headings: list[str] = []
    for line in page.splitlines():
        if line.startswith("```"):
            in_code = not in_code
            yield ".RS 2\n.nf" if in_code else ".fi\n.RE"
        elif in_code:
            yield escape(line)
        elif line.startswith("#"):
            title = line.lstrip("# ").replace("`", "")
            yield f".SS {title}" if line.startswith("##") else f".SH {title.upper()}"
        elif line.startswith("|"):
            cells = re.split(r"(?<!\\)\|", line)[1:-1]
            if not headings:
                headings = cells
            elif cells[0].strip() != "---":
                yield f".TP\n{prose(cells[0])}"
                yield "\n.br\n".join(prose(f"{heading.strip()}:{cell}" if len(cells) > 2 else cell)
                                     for heading, cell in zip(headings[1:], cells[1:]))
        else:
            headings = []
            yield prose(line) if line else ".PP"


print('.TH BUILDOFF\\-STUDY 5 "" buildoff\n.SH NAME')
print("buildoff\\-study \\- what buildoff builds and measures")
for name in sys.argv[1:]:
    print("\n".join(convert(Path(name).read_text())))
print(".SH SEE ALSO\n.BR buildoff (1)")
