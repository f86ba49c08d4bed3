import filecmp
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import chronovia
from chronovia.cli import main
from chronovia.cli.options import settings
from chronovia.cli.voices import STEPS

COMMAND = [sys.executable, "-m", "chronovia"]


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return chronovia.write_demo(tmp_path)


@pytest.fixture
def command(monkeypatch, capsys):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["chronovia", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_help_imports_no_numerical_package():
    code = [sys.executable, "-X", "importtime", "-m", "chronovia", "--help"]
    done = subprocess.run(code, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "numba", "pydantic"}


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_run_goes_on_when_its_reader_has_gone(study, options):
    code = [*COMMAND, "run", study, "--steps", "activation", *options]
    with subprocess.Popen(code, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"pipe" not in process.stderr.read()
    assert process.returncode == 0
    assert (study.parent / "results" / "summary.json").exists()


def test_run_takes_steps_and_a_seed(study, command):
    status, said, _ = command("run", study, "--steps", "Sensitivity, stability", "--seed", 7)
    summary = json.loads((study.parent / "results" / "summary.json").read_bytes())
    assert status == 0
    assert "Least stable sites" in said
    assert (summary["seed"], summary["steps"]) == (7, ["activation", "sensitivity", "stability"])
    assert {"read", "network", *summary["steps"]} <= summary["seconds"].keys()
    assert not (study.parent / "results" / "report.html").exists()


def test_check_says_what_it_understood_and_writes_nothing(study, command):
    before = contents(study.parent)
    status, said, _ = command("check", "roads.geojson", "towns.csv")
    assert status == 0
    assert all(word in said for word in ("Periods:", "component", "root", "No problems found."))
    assert contents(study.parent) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "absent.toml"], "absent.toml"),
        (["run", "towns.csv", "roads.geojson"], "towns.csv: This is a table, not a road map"),
        (["run", "roads.geojson"], "no sites were given"),
        (["run", "study.toml", "--steps", "stabilty"], "'stability'"),
        (["run", "study.toml", "--seed", "-1"], "seed"),
        (["run", "study.toml", "--out", "towns.csv"], "towns.csv"),
        (["run", "a", "b", "c", "d"], "4 files"),
        (["compare", ".", "."], "results"),
        (["run", "study.toml", "--set", "model.rho"], "'model.rho' is not KEY=VALUE"),
        (["check", "study.toml", "--set", "model.roh=1"], "Did you mean 'rho'?"),
        (["check", "study.toml", "--set", "model=1", "--set", "model.rho=1"], "given twice"),
        (["check", "study.toml", "--set", "time.latest=1", "--latest", "2"], "given twice"),
        (["check", "study.toml", "--earliest", "long ago"], "long ago"),
        (["check", "study.toml", "--boundaries", "100,50"], "must rise"),
        (["init", "study.toml", "--out", "new.toml"], "a road map and then"),
        (["init", "roads.geojson", "towns.csv", "--out", "new.txt"], "ends in .toml"),
    ],
)
def test_bad_input_gives_status_2_and_a_message(study, command, arguments, message):
    status, said, error = command(*arguments)
    assert (status, said) == (2, "")
    assert message in error


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.05", 0.05),
        ("-133", -133),
        ("350 BC", "350 BC"),
        ("1905-06-01", "1905-06-01"),
        ('"1900"', "1900"),
        ("Start Date", "Start Date"),
        ("1 # of finds", "1 # of finds"),
        ("type = 'Main Road'", "type = 'Main Road'"),
        ('"Start year" < 200', '"Start year" < 200'),
        ("C:\\new\\towns.csv", "C:\\new\\towns.csv"),
        ("0, 9999", [0, 9999]),
        ("[0]", [0]),
        ("{ colonia = 2 }", {"colonia": 2}),
        ("", ""),
    ],
)
def test_set_reads_values_as_people_type_them(text, value):
    assert settings([f"table.key = {text}"], None, None, None) == {"table": {"key": value}}


@pytest.mark.parametrize("boundaries", ["-50,100,400", "[-50, 100, 400]", "-50 100 400"])
def test_options_change_the_study(study, command, boundaries):
    time = "--earliest", "200 BC", "--latest", 500, "--boundaries", boundaries
    assert command("run", study, "--steps=activation", "--set", "model.rho=0.05", *time)[0] == 0
    used = chronovia.read_study("results/study.toml")
    assert (used.time.earliest, used.time.latest) == (-200, 500)
    assert (used.time.boundaries, used.model.rho) == ((-50, 100, 400), 0.05)


@pytest.mark.parametrize("arguments", [["check"], ["run", "--steps=dating,sensitivity,report"]])
def test_json_tells_the_steps_in_order_and_ends_with_done(study, command, arguments):
    status, said, error = command(*arguments, study, "--json")
    *events, done = map(json.loads, said.splitlines())
    progress = [event for event in events if event["event"] == "progress"]
    fractions = [event["fraction"] for event in progress]
    assert (status, error, done["event"]) == (0, "", "done")
    assert {"read", "network"} <= {event["step"] for event in progress}
    assert 0 == fractions[0] < fractions[-1] <= 1
    assert fractions == sorted(fractions)
    assert any(event["text"].startswith("Sites: 70") for event in events)
    if "run" in arguments:
        steps = list(dict.fromkeys(event["step"] for event in progress))
        assert steps == [step for step in STEPS if step in steps]
        assert steps[-1] == "report"
        assert all(Path(done[key]).is_file() for key in ("layers", "study", "report"))


def test_json_tells_a_warning_from_a_message(study, command):
    status, said, _ = command("check", study, "--json", "--boundaries", "1000")
    warnings = [x["text"] for x in map(json.loads, said.splitlines()) if x["event"] == "warning"]
    assert status == 0
    assert any("child" in text for text in warnings)


def test_json_gives_every_problem_on_a_line_of_its_own(study, command):
    (study.parent / "bad.csv").write_text("name,lon,lat,date\nA,14,37.5,soon\nB,,37.6,50\n")
    status, said, error = command("check", "roads.geojson", "bad.csv", "--json")
    problems = [event for event in map(json.loads, said.splitlines()) if "cause" in event]
    assert (status, error) == (2, "")
    assert sorted(problem["place"][:5] for problem in problems) == ["row 2", "row 3"]
    for problem in problems:
        assert (problem["event"], problem["file"]) == ("problem", str(study.parent / "bad.csv"))
        assert problem["text"].endswith(f"{problem['cause']} {problem['fix']}")


def test_init_writes_a_study_that_runs_to_the_same_result(study, command):
    given = "roads.geojson", "towns.csv", "milestones.csv", "--earliest=150 BC"
    given += "--set=sites.rank=rank", "--set=model.rank_weights={civitas=1,municipium=2,colonia=3}"
    assert command("init", *given, "--out", "notes/mine.toml")[0] == 0
    written = (study.parent / "notes" / "mine.toml").read_text("utf-8")
    assert all(
        f"\n{line}" in written for line in ('path = "../towns.csv"', 'x = "lon"', "# gap_km")
    )
    assert "sha256" not in written
    command("run", *given, "--steps=dating,validation", "--out=direct")
    command("run", "notes/mine.toml", "--steps=dating,validation", "--out=written")
    tables = [file.name for file in (study.parent / "direct").glob("*.csv")]
    assert len(tables) >= 4
    assert filecmp.cmpfiles("direct", "written", tables, shallow=False)[0] == tables


def test_init_never_overwrites(study, command):
    before = contents(study.parent)
    status, _, error = command("init", "roads.geojson", "towns.csv")
    assert (status, contents(study.parent)) == (2, before)
    assert "study.toml: This exists already" in error


def test_init_leaves_a_file_in_which_to_put_problems_right(study, command):
    towns = study.parent / "towns.csv"
    towns.write_text(towns.read_text().replace("date", '"when\nseed = 9"', 1))
    assert command("init", "roads.geojson", "absent.csv", "--out=mine.toml")[0] == 2
    status, _, error = command("init", "roads.geojson", "towns.csv", "--out=mine.toml")
    assert status == 2
    assert "mine.toml: This has been written" in error
    mine = study.parent / "mine.toml"
    mine.write_text(mine.read_text().replace('# date = "..."', 'date = "when\\nseed = 9"'))
    assert command("check", mine)[0] == 0
    assert chronovia.read_study(mine).seed == 0


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_stops_a_long_run_and_leaves_earlier_results(study):
    chronovia.run(study, out="results", steps=["sensitivity"])
    before = contents(study.parent / "results")
    (study.parent / "long.toml").write_text(
        '[roads]\npath = "roads.geojson"\n[sites]\npath = "towns.csv"\n'
        "[ensemble]\ndraws = 1000000\nroute_noise = 0.1\n"
    )
    process = psutil.Popen(
        [*COMMAND, "run", "long.toml", "--steps", "ensemble"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and process.cpu_times().user < 5:
        time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    error = process.communicate(timeout=20)[1]
    assert process.returncode == 130
    assert b"Traceback" not in error
    assert contents(study.parent / "results") == before


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_a_study_too_large_for_memory_is_refused_under_a_cap(tmp_path):
    import resource

    from PIL import Image, ImageDraw

    image = Image.new("L", (3000, 3000), 255)
    for at in range(0, 3000, 12):
        ImageDraw.Draw(image).line([(0, at), (3000, at)], 0)
    image.save(tmp_path / "roads.png")
    (tmp_path / "sites.csv").write_text("name,lon,lat,date\nA,9,35,10\nB,10,35,500\n")
    (tmp_path / "study.toml").write_text(
        '[roads]\npath = "roads.png"\nbounds = [8, 34, 11, 37]\n[sites]\npath = "sites.csv"\n'
        f"[time]\nboundaries = {list(range(900))}\n"
    )

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (6 * 2**30, 6 * 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    done = subprocess.run(
        [*COMMAND, "run", "study.toml"],
        cwd=tmp_path,
        preexec_fn=cap,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert "900 periods need about" in done.stderr
    assert "Use fewer periods" in done.stderr
    assert not (tmp_path / "results").exists()
