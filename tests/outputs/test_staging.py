import errno
import itertools
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from chronovia.basics.errors import InputError
from chronovia.outputs.staging import check_free, staged

FIRST = {"summary.json": "1", "a.csv": "1", "stale.csv": "1", "old/x.png": "1", "figures/x": "1"}
SECOND = {"summary.json": "2", "a.csv": "2", "new/x.csv": "2", "figures/x": "2"}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def publish(folder, files, kind="results", error=None, **options):
    with staged(folder, kind, **options) as stage:
        write(stage, files)
        if error:
            raise error


def everything(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def visible(folder):
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {name: (folder / name).read_text("utf-8") for name in names if name[0] != "."}


def test_a_rerun_replaces_ours_and_leaves_the_users(tmp_path):
    theirs = {"notes.txt": "mine", "figures/plan.png": "mine"}
    publish(tmp_path, FIRST)
    write(tmp_path, theirs)
    publish(tmp_path, SECOND)
    assert visible(tmp_path) == SECOND | theirs
    assert not (tmp_path / "old").exists()
    assert [path.name for path in tmp_path.glob(".*")] == [".chronovia-results.json"]


@pytest.mark.parametrize("name", ["new/x.csv", "new", "new/x.csv/inside"])
def test_a_users_file_in_the_way_is_refused(tmp_path, name):
    publish(tmp_path, FIRST)
    write(tmp_path, {name: "mine"})
    before = everything(tmp_path)
    with pytest.raises(InputError, match="did not write it"):
        check_free(tmp_path, SECOND, "results")
    with pytest.raises(InputError, match="did not write it"):
        publish(tmp_path, SECOND)
    assert everything(tmp_path) == before


def test_edited_files_are_kept_under_new_names(tmp_path, caplog):
    publish(tmp_path, FIRST)
    write(tmp_path, {"a.csv": "edit", "stale.csv": "edit", "a-edited-1.csv": "earlier"})
    publish(tmp_path, SECOND)
    kept = {"a-edited-1.csv": "earlier", "a-edited-2.csv": "edit", "stale-edited-1.csv": "edit"}
    assert visible(tmp_path) == SECOND | kept
    assert "a-edited-2.csv" in caplog.text


def test_files_that_the_new_ones_need_are_not_removed_or_replaced(tmp_path):
    publish(tmp_path, FIRST)
    with pytest.raises(InputError, match=r"a\.csv"):
        publish(tmp_path, SECOND, keep=[tmp_path / "a.csv"])
    publish(tmp_path, SECOND, keep=[tmp_path / "stale.csv"])
    assert visible(tmp_path) == SECOND | {"stale.csv": "1"}


def test_one_kind_does_not_replace_another(tmp_path):
    publish(tmp_path, FIRST)
    publish(tmp_path, {"comparison.csv": "c"}, "comparison")
    with pytest.raises(InputError):
        publish(tmp_path, SECOND, "comparison")
    assert visible(tmp_path) == FIRST | {"comparison.csv": "c"}


@pytest.mark.parametrize(
    ("error", "seen"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), InputError)],
)
def test_a_failure_while_writing_leaves_no_trace(tmp_path, error, seen):
    publish(tmp_path, FIRST)
    before = everything(tmp_path)
    for folder in (tmp_path, tmp_path / "not" / "yet"):
        with pytest.raises(seen):
            publish(folder, SECOND, error=error)
    assert everything(tmp_path) == before


@pytest.mark.parametrize("interrupt", [False, True])
def test_a_failure_at_any_move_is_undone(tmp_path, monkeypatch, interrupt):
    publish(tmp_path, FIRST)
    write(tmp_path, {"a.csv": "edit"})
    before, rename = everything(tmp_path), Path.rename
    for failing in itertools.count():
        calls = itertools.count()

        def flaky(source, target, calls=calls, failing=failing):
            if source == target or next(calls) != failing:
                return rename(source, target)
            if interrupt:
                rename(source, target)
                raise KeyboardInterrupt
            raise PermissionError(errno.EACCES, "in use")

        monkeypatch.setattr(Path, "rename", flaky)
        try:
            publish(tmp_path, SECOND)
            break
        except (KeyboardInterrupt, InputError):
            assert everything(tmp_path) == before
    assert failing == len(FIRST) + len(SECOND) + 2


def test_a_run_killed_while_moving_never_looks_whole_and_can_be_rerun(tmp_path):
    publish(tmp_path, FIRST)
    script = """
import os, pathlib, sys
from chronovia.outputs.staging import staged
rename = pathlib.Path.rename
def fatal(source, target):
    rename(source, target)
    if source.parts[-2:] == ("new", "a.csv"):
        os._exit(9)
pathlib.Path.rename = fatal
with staged(sys.argv[1], "results") as stage:
    for name in ("a.csv", "summary.json", "z.csv"):
        (stage / name).touch()
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == 9
    assert not (tmp_path / "summary.json").exists()
    publish(tmp_path, SECOND)
    assert visible(tmp_path) == SECOND
    assert len(list(tmp_path.glob(".*"))) == 1


def test_a_file_held_open_is_named_early(tmp_path, monkeypatch):
    publish(tmp_path, FIRST)

    def as_on_windows(source, target):
        if source.name == "a.csv":
            raise PermissionError(errno.EACCES, "in use")

    monkeypatch.setattr(Path, "rename", as_on_windows)
    with pytest.raises(InputError, match=r"a\.csv: This file is open"):
        check_free(tmp_path, SECOND, "results")


def test_a_geopackage_with_a_live_log_is_not_replaced(tmp_path):
    publish(tmp_path, {"results.gpkg": "1"})
    write(tmp_path, {"results.gpkg-wal": ""})
    with pytest.raises(InputError, match="Close QGIS"):
        check_free(tmp_path, [], "results")


def test_a_read_only_folder_is_refused(tmp_path, monkeypatch):
    def forbidden(*_, **__):
        raise PermissionError(errno.EACCES, "no")

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", forbidden)  # permissions do not bind root
        for folder in (tmp_path, tmp_path / "results"):
            with pytest.raises(InputError, match="Permission denied"):
                check_free(folder, FIRST, "results")


@pytest.mark.parametrize("siblings", [False, True])
def test_runs_that_write_at_once_take_turns(tmp_path, caplog, siblings):
    def run(number):
        for turn in range(8):
            folder = tmp_path / str(turn) / (str(number) if siblings else "results")
            check_free(folder, FIRST, "results")
            publish(folder, dict.fromkeys(FIRST, str(number)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(4)))
    assert not caplog.records
    for folder in tmp_path.glob("*/*"):
        assert visible(folder).keys() == FIRST.keys()
        assert len(set(visible(folder).values())) == 1
        assert len(list(folder.glob(".*"))) == 1


def test_checking_leaves_nothing_and_refuses_a_file(tmp_path):
    check_free(tmp_path / "not" / "yet", FIRST, "results")
    assert not everything(tmp_path)
    write(tmp_path, {"file": "mine"})
    with pytest.raises(InputError):
        check_free(tmp_path / "file", FIRST, "results")


def test_a_manifest_has_no_say_outside_its_folder(tmp_path):
    write(tmp_path, {"mine.txt": "", "out/.chronovia-results.json": json.dumps({"../mine.txt": 0})})
    publish(tmp_path / "out", FIRST)
    assert (tmp_path / "mine.txt").exists()
