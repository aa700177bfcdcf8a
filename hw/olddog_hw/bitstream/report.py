"""The folder that a build fills, and `report.json`, which says what is in it."""

import json
from pathlib import Path
from typing import Any

from olddog_implants.errors import OlddogError
from olddog_implants.schema.notation import dotted
from olddog_implants.support.cache import digest
from olddog_implants.support.files import write_together

from ..language.mounts import Mounts

REPORT = "report.json"


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OlddogError(f"cannot create the folder {folder}: {error.strerror}") from error


def describe(mounts: Mounts) -> list[dict[str, Any]]:
    return [
        {
            "name": mount.implant.name,
            "base": None if mount.base is None else dotted(mount.base),
            "nodes": mount.implant.diagram.nodes,
        }
        for mount in mounts
    ]


def write_outputs(folder: Path, files: dict[str, bytes], report: dict[str, Any]) -> dict[str, Any]:
    """The report comes last and has each file's hash, so a mix of two builds can be told."""
    make_folder(folder)
    report = {**report, "sha256": {name: digest(content) for name, content in files.items()}}
    files = {**files, REPORT: f"{json.dumps(report, indent=2)}\n".encode()}
    write_together({folder / name: content for name, content in files.items()})
    return report
