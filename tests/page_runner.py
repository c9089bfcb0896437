"""Run one Markdown page's examples in order, in the current folder.

`python` and `pycon` blocks share a namespace, and `pycon` output must match. In a `console` block each `$ ` command
must succeed, or fail if its output is shown as `error:`; `cd` and `export` carry over to all that follows.
With `--all`, `py` and `sh` blocks run too. Those need the network or minutes of time.
"""

import doctest
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

BLOCK = re.compile(r"^ *```(python|pycon|console|py|sh)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*\n(?:>(?: .*)?\n)*)((?:(?!\$ ).*\n)*)", re.MULTILINE)


def run_command(command, shown):
    print(f"$ {command}", end="", flush=True)
    with tempfile.NamedTemporaryFile() as state:
        script = f"trap 'env -0 > {state.name}' EXIT\n{command}"
        status = subprocess.run(["bash", "-o", "pipefail", "-c", script], check=False).returncode
        variables = dict(os.fsdecode(entry).split("=", 1) for entry in state.read().split(b"\0") if entry)
    if (status != 0) != bool(re.search(r"(?im)^error:", shown)):
        sys.exit(f"that command exited with {status}")
    os.environ.clear()
    os.environ.update(variables, SHLVL="1")
    os.chdir(variables["PWD"])


def run_page(page, slow):
    text, namespace = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        kind, code, line = block[1], textwrap.dedent(block[2]), text.count("\n", 0, block.start(2))
        if kind in ("py", "sh") and not slow:
            continue
        if kind == "sh":
            run_command(f"set -e\n{code}", "")
        elif kind in ("python", "py"):
            exec(compile("\n" * line + code, page, "exec"), namespace)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(code, namespace, page.name, str(page), line)
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            if doctest.DocTestRunner(optionflags=flags).run(test, clear_globs=False).failed:
                sys.exit(1)
            namespace.update(test.globs)
        else:
            for command, shown in COMMAND.findall(code):
                run_command(re.sub(r"(?m)^> ?", "", command), shown)


if __name__ == "__main__":
    run_page(Path(sys.argv[-1]), slow="--all" in sys.argv)
