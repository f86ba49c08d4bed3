"""Put a set of files into a folder all together or not at all, and leave the user's files alone.

A manifest in the folder lists the files that we wrote, with their checksums. Only those are ever
replaced or removed, and one that the user has since changed is kept under a new name. A lock
makes runs into one folder take turns.
"""

import json
import logging
import os
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock, Timeout

from chronovia.basics.errors import Problems, refusal

STAGE = ".chronovia-writing"
LOCK = ".chronovia.lock"
LAST = "summary.json"
"""Leaves first and arrives last, so that even a killed run leaves no mixture that looks whole."""

Move = tuple[Path, Path]


def check_free(folder: str | Path, names: Iterable[str], kind: str) -> None:
    """Refuse unless the files ``names`` can be written in ``folder``. Nothing is left there.

    ``kind`` names the writer, such as ``"results"``: each kind replaces only its own files.
    """
    folder = Path(folder)
    with _refusing(folder):
        if not folder.exists():
            TemporaryFile(dir=next(x for x in folder.absolute().parents if x.exists())).close()
            return
        # While another run writes, its files are half in place. Ours are checked again in our turn.
        with suppress(Timeout), _turn(folder, seconds=0):
            _check_names(folder, names, _read_manifest(folder, kind))


@contextmanager
def staged(folder: str | Path, kind: str, keep: Iterable[Path] = ()) -> Iterator[Path]:
    """Give an empty folder whose files replace ``kind``'s earlier ones if the block succeeds.

    Parameters
    ----------
    folder
        Where the files go. It is made if need be.
    kind
        As in `check_free`.
    keep
        Files that the new ones depend on. They are neither replaced nor removed.

    Raises
    ------
    InputError
        If a user's file is in the way, or writing fails. The folder is then as it was.
    """
    folder = Path(folder).resolve()
    made = [x for x in (folder, *folder.parents) if not os.path.lexists(x)]
    try:
        with _refusing(folder), _turn(folder):
            for abandoned in folder.glob(f"{STAGE}*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            stage = folder / STAGE
            try:
                (stage / "new").mkdir(parents=True)
                yield stage / "new"
                _publish(stage, folder, kind, {file.resolve() for file in keep})
            finally:
                # If even undoing failed, the stage holds the only copy of the earlier results.
                if (folder / LAST).exists() or not (stage / "old" / LAST).exists():
                    shutil.rmtree(stage, ignore_errors=True)
    finally:
        _remove_if_empty(made)


@contextmanager
def _refusing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else str(error)
        if isinstance(error, PermissionError):
            fix = "Close these files in Excel and QGIS, or choose a folder that you can write to."
        elif isinstance(error, NotADirectoryError | FileExistsError | FileNotFoundError):
            fix = "Give a path that is a folder, or can become one."
        else:
            fix = "Free some disk space, or choose another folder."
        cause = f"Cannot write here ({reason}). Any earlier results are unchanged."
        raise refusal(cause, fix, folder) from error


@contextmanager
def _turn(folder: Path, seconds: float = -1) -> Iterator[None]:
    """Wait until no other run is writing in a folder, which is made if need be."""
    with FileLock(folder / LOCK, seconds):
        try:
            yield
        finally:
            with suppress(OSError):  # on Windows the library removes it
                (folder / LOCK).unlink()


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def _manifest_name(kind: str) -> str:
    return f".chronovia-{kind}.json"


def _read_manifest(folder: Path, kind: str) -> dict[str, int]:
    """Give the checksum, as it was written, of each of our files that is still there."""
    file = folder / _manifest_name(kind)
    if not file.is_file():
        return {}
    try:
        listed = dict(json.loads(file.read_bytes()))
    except (ValueError, TypeError):
        raise refusal("This list of files is damaged.", "Choose another folder.", file) from None
    inside = folder.resolve()
    return {
        name: checksum
        for name, checksum in listed.items()
        if (folder / name).resolve().is_relative_to(inside) and (folder / name).is_file()
    }


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        if file.suffix == ".gpkg":
            stream.seek(100)  # QGIS rewrites SQLite's header merely by opening the file
        while block := stream.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _check_names(folder: Path, names: Iterable[str], ours: dict[str, int]) -> None:
    problems = Problems()
    wanted = {folder / name for name in names if name not in ours}
    parents = {parent for file in wanted for parent in file.parents}
    for file in sorted(wanted | {parent for parent in parents if not parent.is_dir()}):
        if os.path.lexists(file):
            problems.add(
                "The results would overwrite this, and this command did not write it.",
                "Choose another folder with --out, such as a new one called results.",
                file,
            )
    for file in (folder / name for name in ours):
        try:
            file.rename(file)  # fails on Windows while another program holds the file
        except PermissionError:
            fix = "Close it in Excel or QGIS, or choose a folder that you can write to."
            problems.add("This file is open in another program, or is read-only.", fix, file)
        # SQLite would replay the old file's log into the new one.
        if (log := file.with_name(f"{file.name}-wal")).exists():
            fix = f"Close QGIS. If it is closed already, delete {log.name}."
            problems.add("This file is open in another program.", fix, file)
    problems.raise_any()


def _spare_name(file: Path) -> Path:
    names = (file.with_stem(f"{file.stem}-edited-{number}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _publish(stage: Path, folder: Path, kind: str, keep: set[Path]) -> None:
    new, old, manifest = stage / "new", stage / "old", _manifest_name(kind)
    files = (file for file in sorted(new.rglob("*")) if file.is_file())
    written = {file.relative_to(new).as_posix(): _checksum(file) for file in files}
    ours = _read_manifest(folder, kind)
    kept = {name: ours.pop(name) for name in list(ours) if (folder / name).resolve() in keep}
    if needed := sorted(kept.keys() & written):
        cause = "The results would overwrite this, and the study reads it."
        raise refusal(cause, "Choose another folder with --out.", folder / needed[0])
    _check_names(folder, written, ours)
    (new / manifest).write_text(json.dumps(written | kept, indent=1), encoding="utf-8")

    edited = {
        name: _spare_name(folder / name)
        for name, checksum in ours.items()
        if _checksum(folder / name) != checksum
    }
    leaving = sorted(ours, key=lambda name: name != LAST)
    leaving += [manifest] if (folder / manifest).exists() else []
    arriving = [manifest, *sorted(written, key=lambda name: name == LAST)]
    _move_all(
        [(folder / name, edited.get(name, old / name)) for name in leaving]
        + [(new / name, folder / name) for name in arriving]
    )
    _remove_if_empty({(folder / name).parent for name in ours})
    for name, file in edited.items():
        logging.getLogger(__name__).warning("Your changes to %s are kept in %s.", name, file)


def _move_all(moves: list[Move]) -> None:
    """Make every move, or undo those that were made."""
    begun: list[Move] = []
    made = {target.parent for _, target in moves if not target.parent.exists()}
    try:
        for source, target in moves:
            begun.append((source, target))
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
    except BaseException:
        for source, target in reversed(begun):
            if target.exists() and not source.exists():
                target.rename(source)
        _remove_if_empty(made)
        raise
