"""Blank out what only IPython understands, and keep every line at its number."""

import re

_MAGIC = re.compile(
    r"""(?<!\\\n)^(?P<indent>[ \t]*+)(?:
        %time[ ]+(?P<timed>(?=\w))                    # the rest of the line is Python
      | (?:[%!?] | [\w, ]++=[ ]*[%!] | (?:pip3?|conda)[ ]install\b) (?:\\\n|.)*
      | [\w.]++\?\??[ ]*$
    )""",
    re.MULTILINE | re.VERBOSE,
)
TOKEN = re.compile(
    r"""\#[^\n]* | (\"{3}|'{3})(?:\\.|.)*?(?:\1|\Z) | (["'])(?:\\.|[^\n])*?(?:\2|$) | \w+ | .""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_PYTHON_BELOW = re.compile(r"%%(time|capture|prun|(write)?file .*\.py)\b")
_FIRST_INDENT = re.compile(r"^([ \t]*)[^\s#]", re.MULTILINE)
_PROMPT = re.compile(r"^(>>>|In \[\d+\]:)( |$)", re.MULTILINE)
_CONTINUATION = re.compile(r"^( *\.{3,}:|\.{3})( |$)", re.MULTILINE)


def nesting(token: str) -> int:
    return (token in ("(", "[", "{")) - (token in (")", "]", "}"))


def without_magics(code: str) -> str:
    r"""A `%` inside brackets or a string is Python, and stays.

    >>> without_magics("!pip install x\nn = (7\n% 2)")
    'pass\nn = (7\n% 2)'
    """
    kept, position, depth = [], 0, 0
    while token := TOKEN.match(code, position):
        if depth == 0 and (magic := _MAGIC.match(code, position)):
            token, blank = magic, "pass" if magic["timed"] is None else ""
            kept.append(magic["indent"] + blank + "\n" * magic[0].count("\n"))
        else:
            kept.append(token[0])
            depth += nesting(token[0])
        position = token.end()
    return "".join(kept)


def cell_as_python(cell: str) -> str:
    r"""A cell as IPython would run it. One in another language, such as `%%bash`, is blanked whole.

    >>> cell_as_python(" a = 1\nb = 2"), cell_as_python(">>> if a:\n...     b = 2")
    ('a = 1\nb = 2', 'if a:\n    b = 2')
    """
    start = cell.lstrip()
    if start.startswith("%%") and not _PYTHON_BELOW.match(start):
        return "\n" * cell.count("\n")
    if first := _FIRST_INDENT.search(cell):
        cell = "\n".join(line.removeprefix(first[1]) for line in cell.split("\n"))
    if _PROMPT.search(cell):
        cell = _CONTINUATION.sub("", _PROMPT.sub("", cell))
    return without_magics(cell)
