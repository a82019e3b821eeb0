"""Packs this package into the single file that the shop serves."""

from __future__ import annotations

import io
import zipfile
from pathlib import Path

ENTRY = b"import sys\n\nfrom burnin.cli import main\n\nsys.exit(main(sys.argv[1:]))\n"


def build() -> bytes:
    """The same bytes from the same source, whatever the date or the platform."""
    here = Path(__file__)
    sources = [path for path in sorted(here.parent.glob("*.py")) if path != here]
    files = {"__main__.py": ENTRY, **{f"burnin/{p.name}": p.read_bytes() for p in sources}}
    buffer = io.BytesIO(b"#!/usr/bin/env python3\n")
    with zipfile.ZipFile(buffer, "a") as archive:
        for name, source in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3
            archive.writestr(entry, source)
    return buffer.getvalue()
