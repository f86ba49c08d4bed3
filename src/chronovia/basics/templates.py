"""Files that are written for the user to edit."""

from collections.abc import Mapping
from pathlib import Path

from chronovia.basics.errors import Problems, refusal


def write_templates(folder: Path, texts: Mapping[str, str]) -> None:
    """Write the files that are absent, or nothing if one is there with other contents."""
    problems = Problems()
    wanted = {folder / name: text.encode("utf-8") for name, text in texts.items()}
    try:
        present = [file for file in wanted if file.exists()]
        for file in present:
            if file.read_bytes() != wanted[file]:
                problems.add(
                    "This file has been changed or is your own, so it is left as it is.",
                    "Use `chronovia run` to run your version, or choose another folder.",
                    file,
                )
        problems.raise_any()
        folder.mkdir(parents=True, exist_ok=True)
        for file in wanted.keys() - present:
            partial = file.with_name(f".{file.name}.partial")
            try:
                partial.write_bytes(wanted[file])
                partial.replace(file)
            finally:
                partial.unlink(missing_ok=True)
    except OSError as error:
        cause = f"Cannot write here: {error.strerror}."
        raise refusal(cause, "Choose a folder that you can write to.", folder) from None
