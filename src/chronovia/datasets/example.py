"""The paper's own data for Tunisia, downloaded from its authors' repository."""

from pathlib import Path

import pooch

from chronovia.basics.errors import Problems
from chronovia.basics.templates import write_templates

COMMIT = "d1c8281105cd646e2c00c6cef8feaa0c7d0ebe0a"
BASE_URL = f"https://raw.githubusercontent.com/RobinChemnitz/temporal_inferring/{COMMIT}/Data/"
SHA256 = {
    "city_database.xls": "645bc25e3d4fc74e34056b20488bf701878f4edcb3f52f63d5675624e2cffc5c",
    "milestone_database.xls": "43a4ea18c41ac38c66040c51e2a1d8589f4098db0310919395d929afcc0b69e2",
    "roads_coarse.png": "cd19c8928527786ba8ceba32dba21689e379824a8ed5811855f2420e968b6bb4",
    "roads_35.png": "164d175924fbc6d698947c0de5b8e97bf6cd83e43a907d9d7a2e90e19f627c01",
}
CREDIT = (
    "Data: Djurdjevac Conrad et al. (2024), doi:10.5281/zenodo.11234840,\n"
    "with roads from the Ancient World Mapping Center. Cite them if you use it."
)
STUDY = "".join(f"# {line}\n" for line in CREDIT.splitlines()) + (
    f"""\
# Downloaded from {BASE_URL}
title = "Roman Tunisia"

[roads]
path = "roads_coarse.png"
bounds = [8.0, 34.9, 11.5, 37.5]   # west, south, east, north
# The same roads at full resolution are in roads_35.png, whose bounds are [8.0, 35.0, 11.5, 37.5].

[sites]
path = "city_database.xls"         # one status column per period
id = "site key"
name = "latin name"
unranked = ["castellum", "not founded", "unfounded"]

[evidence]
path = "milestone_database.xls"
id = "ms_key"
date = "start date"
date_to = "end date"

[time]
earliest = "146 BC"                # Rome took Carthage; no Roman road here is older

# This is the paper's Model 1. For Model 2, remove the # from the next two lines.
# [model]
# rank_weights = {{ civitas = 1, municipium = 2, colonia = 2.5 }}
"""
)


def fetch_tunisia(folder: str | Path, base_url: str = BASE_URL) -> Path:
    """Download the paper's files into ``folder``, and return the study file for them.

    A file that is there already is checked, and is never replaced.

    Raises
    ------
    InputError
        If a file cannot be downloaded or is not the published one. It says where to get each.
    """
    folder, problems, failure = Path(folder), Problems(), ""
    write_templates(folder, {"study.toml": STUDY})
    for name, sha256 in SHA256.items():
        file, url = folder / name, f"{base_url.rstrip('/')}/{name}"
        if not file.exists() and not failure:  # one wait for a dead connection is enough
            failure = _download(url, sha256, file)
        if not file.exists():
            fix = f"Fetch {url} yourself, save it at this path, and run the command again."
            problems.add(f"Not downloaded: {failure}.", fix, file)
        elif not file.is_file() or pooch.file_hash(file) != sha256:
            fix = "Move it away to download it afresh, or choose another folder."
            problems.add("This is not the published file: its checksum differs.", fix, file)
    problems.raise_any()
    return folder / "study.toml"


def _download(url: str, sha256: str, file: Path) -> str:
    """Download one file whole or not at all. Give the reason if that fails."""
    downloader, logger = pooch.HTTPDownloader(timeout=15), pooch.get_logger()
    disabled, logger.disabled = logger.disabled, True
    try:
        pooch.retrieve(url, f"sha256:{sha256}", file.name, file.parent, downloader=downloader)
    except OSError as error:  # the errors of requests are among these
        if (response := getattr(error, "response", None)) is not None:
            return f"the server answered {response.status_code}"
        return error.strerror or "there is no connection to the server"
    except ValueError:
        return "the server sent a file with the wrong checksum"
    finally:
        logger.disabled = disabled
    file.chmod(file.with_name("study.toml").stat().st_mode)  # pooch makes its files private
    return ""
