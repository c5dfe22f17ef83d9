"""The child process of `runtime.cache`: runs one builder, and ends its log with the cause of any failure."""

import sys
from pathlib import Path
from pkgutil import resolve_name

if __name__ == "__main__":
    builder, source, folder = sys.argv[1:]
    try:
        resolve_name(builder)(Path(source), Path(folder))
    except Exception as error:
        sys.exit(f"{type(error).__name__}: {' '.join(str(error).split())[:500]}")
