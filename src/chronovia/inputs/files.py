"""Local files: their sidecars, checksums and archives."""

import hashlib
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from chronovia.basics import limits
from chronovia.basics.errors import InputError, refusal

IMAGES = (".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp", ".gif", ".webp")
SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg")

GDB_PART = re.compile(r"gdb|a[0-9a-f]{8}\.gdbtabl[ex]", re.IGNORECASE)
"""The files of a geodatabase that hold its tables."""


class UnsoundError(ValueError):
    """A file is not sound. The text follows "This cannot be read as such a file:"."""


def is_geodatabase(path: Path) -> bool:
    """Tell whether a path is the folder of an ArcGIS file geodatabase."""
    return path.suffix.lower() == ".gdb" and path.is_dir()


def parts(file: Path) -> list[Path]:
    """List a file with its sidecars, or the tables of a geodatabase."""
    if is_geodatabase(file):
        return sorted(p for p in file.iterdir() if GDB_PART.fullmatch(p.name) and p.is_file())
    return [file, *sidecars(file).values()]


def world_endings(file: Path) -> tuple[str, ...]:
    """Give the endings that an image's world file may have."""
    suffix = file.suffix.lower()
    return (f".{suffix[1]}{suffix[-1]}w", f"{suffix}w", ".wld")


def sidecars(file: Path) -> dict[str, Path]:
    """Find the files that are read along with this one, by what follows its stem."""
    suffix = file.suffix.lower()
    if suffix in IMAGES:
        endings = (*world_endings(file), ".prj", f"{suffix}.aux.xml")
    else:
        # A GeoPackage that is open in QGIS has its latest edits in the -wal file.
        endings = {".shp": SHAPEFILE_PARTS, ".gpkg": (".gpkg-wal",)}.get(suffix, ())
    beside = {path.name.lower(): path for path in file.parent.iterdir()} if endings else {}
    if suffix in IMAGES and f"{file.stem.lower()}.shp" in beside:
        beside.pop(f"{file.stem.lower()}.prj", None)  # it is the Shapefile's
    found = {ending: beside.get(file.stem.lower() + ending) for ending in endings}
    return {end: path for end, path in found.items() if path and path.is_file() and size(path)}


def size(file: Path) -> int:
    """Give a file's length in bytes."""
    return file.stat().st_size


def check_size(file: Path, length: int, most: int) -> None:
    """Refuse a file that holds too much."""
    if length > most:
        cause = f"This holds {length / 2**20:,.0f} MB, and the limit is {most / 2**20:,.0f} MB."
        raise refusal(cause, "Save only the region and the columns that you need.", file)


def check_file(file: Path) -> None:
    """Refuse anything but an ordinary file with something in it."""
    with reading(file, "a file"):
        if is_geodatabase(file) and parts(file):
            return check_size(file, sum(map(size, parts(file))), limits.UNPACKED_BYTES)
        if not file.is_file():
            cause = "This is a folder, not a file." if file.is_dir() else "There is no such file."
            raise refusal(cause, "Check the path; in a study file it starts from that file.", file)
        if not size(file):
            raise refusal("The file is empty.", "Save or copy it again.", file)
        return check_size(file, size(file), limits.UNPACKED_BYTES)


def checksum(files: Sequence[Path]) -> str:
    """Give one file's SHA-256, or with sidecars or further files the SHA-256 of all of theirs."""
    digests = []
    for file in files:
        with reading(file, "a file"):
            for part in parts(file):
                check_size(part, size(part), limits.UNPACKED_BYTES)
                with part.open("rb") as stream:
                    digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return hashlib.sha256("".join(digests).encode()).hexdigest() if digests[1:] else digests[0]


@contextmanager
def open_archive(file: Path, most: int) -> Iterator[zipfile.ZipFile]:
    """Open a zip file, unless it would unpack to more than ``most`` bytes."""
    with zipfile.ZipFile(file) as archive:
        check_size(file, sum(member.file_size for member in archive.infolist()), most)
        yield archive


@contextmanager
def reading(file: Path, kind: str) -> Iterator[None]:
    """Turn whatever a library raises on a damaged file into a message."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A panic in the workbook library is not an Exception.
        if isinstance(error, OSError) and error.strerror:
            fix = "Close it in other programs, and check its permissions and the free disk space."
            raise refusal(f"This cannot be read: {error.strerror}.", fix, file) from error
        reason = f": {error}" if isinstance(error, UnsoundError) else ""
        cause = f"This cannot be read as {kind}{reason}."
        if line := re.search(r"\bline [0-9]+", str(error)):
            cause += f" The fault is near {line[0]}."
        if re.search("password|encrypted", str(error), re.IGNORECASE):
            raise refusal("This has a password.", "Save a copy without one.", file) from error
        fix = "It may be damaged, cut short or of another format: save or copy it again."
        raise refusal(cause, fix, file) from error
