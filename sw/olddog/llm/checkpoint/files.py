"""A model's files as Hugging Face lays them out, in a folder or on the hub."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from olddog_implants.errors import OlddogError
from olddog_implants.support.encodings import read_text

_log = logging.getLogger("olddog.llm")

_HUB_SECONDS = 8


class Checkpoint:
    """The files in a folder."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self._folder = folder

    def find(self, file: str) -> Path | None:
        path = self._folder / file
        return path if path.is_file() else None

    def missing(self, file: str) -> OlddogError:
        return OlddogError(f"{self.name} has no {file}")

    def path(self, file: str) -> Path:
        path = self.find(file)
        if path is None:
            raise self.missing(file)
        return path

    def settings(self, file: str, *, optional: bool = False) -> dict[str, Any]:
        """The object in a JSON file."""
        if optional and self.find(file) is None:
            return {}
        try:
            settings = json.loads(read_text(self.path(file)))
        except json.JSONDecodeError as error:
            raise OlddogError(f"{self.name}: {file}, line {error.lineno}: {error.msg}") from None
        if not isinstance(settings, dict):
            raise OlddogError(f"{self.name}: {file} does not hold a JSON object")
        return settings

    @contextmanager
    def reading(self, file: str) -> Iterator[None]:
        """Blames the file for a value that is missing or of the wrong kind."""
        try:
            yield
        except KeyError as error:
            raise OlddogError(f"{self.name}: {file} lacks {error}") from None
        except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError) as error:
            raise OlddogError(f"{self.name}: {file} is malformed: {error}") from None


class _OnTheHub(Checkpoint):
    """Downloads each file when it is first asked for, all from one revision."""

    def __init__(self, name: str, revision: str | None, files: set[str]) -> None:
        self.name = name
        self._revision = revision
        self._files = files

    def find(self, file: str) -> Path | None:
        from .hub import hf_hub_download, try_to_load_from_cache

        if file not in self._files:
            return None
        cached = try_to_load_from_cache(self.name, file, revision=self._revision)
        if isinstance(cached, str):
            return Path(cached)
        if file.endswith(".safetensors"):
            _log.info("Downloading %s of %s", file, self.name)
        try:
            return Path(hf_hub_download(self.name, file, revision=self._revision))
        except Exception as error:  # whichever HTTP client this release of the library uses
            raise _hub_error(self.name, error) from error


class _DownloadedEarlier(Checkpoint):
    """What Hugging Face's own cache holds, for when the hub is out of reach."""

    def __init__(self, name: str, folder: Path, unreachable: OlddogError) -> None:
        super().__init__(name, folder)
        self._unreachable = unreachable

    def missing(self, file: str) -> OlddogError:
        return self._unreachable


def open_on_hub(name: str) -> Checkpoint:
    from .hub import model_info, validate_repo_id

    try:
        validate_repo_id(name)
    except ValueError:
        raise OlddogError(f"{name!r} is neither a folder nor a Hugging Face name") from None
    try:
        # Unlike a download, this is not retried, so a machine with no network learns it at once.
        info = model_info(name, timeout=_HUB_SECONDS)
    except Exception as error:
        if (folder := _fullest_download(name)) is None:
            raise _hub_error(name, error) from error
        return _DownloadedEarlier(name, folder, _hub_error(name, error))
    return _OnTheHub(name, info.sha, {file.rfilename for file in info.siblings or ()})


def _fullest_download(name: str) -> Path | None:
    """olddog downloads by commit, so the cache knows of no `main`, and not always a config.json."""
    from .hub import CacheNotFound, scan_cache_dir

    try:
        repositories = scan_cache_dir().repos
    except (CacheNotFound, OSError, ValueError):
        return None
    revisions = [
        revision
        for repository in repositories
        if (repository.repo_type, repository.repo_id) == ("model", name)
        for revision in repository.revisions
    ]
    best = max(revisions, key=lambda each: (each.size_on_disk, each.last_modified), default=None)
    return best.snapshot_path if best else None


def _hub_error(name: str, error: Exception) -> OlddogError:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        return OlddogError(
            f"{name} is not a folder, and Hugging Face does not offer it (HTTP {status}): "
            "check the spelling, or set HF_TOKEN if the model is gated or private"
        )
    cause = f"HTTP {status}" if status else first_line(error)
    return OlddogError(
        f"cannot download {name} ({cause}). A model needs the network on its first use; "
        "`olddog run` shows the socket at work with no model and no network"
    )


def first_line(error: BaseException) -> str:
    """A library's message, cut to fit in one of ours."""
    return (str(error).strip() or type(error).__name__).splitlines()[0][:300]
