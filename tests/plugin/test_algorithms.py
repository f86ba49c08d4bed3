"""The Processing algorithms in a real QGIS, with a chronovia on the path."""

import json
import os
import shlex
import shutil
import sys
import zipfile

import geopandas as gpd
import openpyxl
import pandas as pd
import psutil
import pytest
import shapely

import chronovia

QUICK = "steps = ['dating']"
PROCESSING = """
import json, processing, chronovia_qgis
from processing.core.Processing import Processing
Processing.initialize()
plugin = chronovia_qgis.classFactory(None)
plugin.initProcessing()
project, demo, out = QgsProject.instance(), *sys.argv[1:]
roads = QgsVectorLayer(f"{demo}/roads.geojson", "My roads")
towns = QgsVectorLayer(
    f"file://{demo}/towns.csv?xField=lon&yField=lat&crs=EPSG:4326", "My towns", "delimitedtext"
).materialize(QgsFeatureRequest())
project.addMapLayers([roads, towns])
form = {"ROADS": roads, "SITES": towns, "OUTPUT": out, "SETTINGS": "steps = ['dating']"}
"""


@pytest.fixture(scope="module")
def installed(qgis, plugin_zip):
    plugins = qgis.folder / "profiles" / "default" / "python" / "plugins"
    shutil.unpack_archive(plugin_zip, plugins)
    assert qgis.call("qgis_process", "plugins", "enable", "chronovia_qgis").returncode == 0
    qgis.environment["PYTHONPATH"] += os.pathsep + str(plugins)
    return qgis


@pytest.fixture(scope="module")
def path(installed):
    """A path with this chronovia on it, which notes its process and its environment."""
    file = installed.folder / "bin" / "chronovia"
    file.parent.mkdir()
    own = (
        f"PYTHONPATH={shlex.quote(os.environ.get('PYTHONPATH', ''))} {shlex.quote(sys.executable)}"
    )
    file.write_text(
        f'#!/bin/sh\nenv > "$0.env"; echo $$ > "$0.pid"\nexec env {own} -m chronovia "$@"'
    )
    file.chmod(0o755)
    return f"{file.parent}{os.pathsep}{os.defpath}"


@pytest.fixture
def demo(tmp_path):
    return chronovia.write_demo(tmp_path / "Città di prova").parent


@pytest.fixture
def process(installed, path):
    def run(algorithm, path=path, **form):
        given = (f"--{name}={value}" for name, value in form.items())
        return installed.call("qgis_process", "run", f"chronovia:{algorithm}", *given, PATH=path)

    return run


@pytest.fixture
def script(installed, path, demo, tmp_path):
    return lambda code: installed.python(PROCESSING + code, demo, tmp_path / "out", PATH=path)


def tables(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*.csv")}


def test_the_zip_carries_the_wheel_and_its_version(plugin_zip):
    with zipfile.ZipFile(plugin_zip) as archive:
        wheel = f"chronovia_qgis/chronovia-{chronovia.__version__}-py3-none-any.whl"
        assert wheel in archive.namelist()
        assert (
            f"version={chronovia.__version__}\n"
            in archive.read("chronovia_qgis/metadata.txt").decode()
        )


def test_the_form_gives_the_command_lines_result_and_can_be_repeated(
    process, installed, demo, tmp_path
):
    files = [demo / name for name in ("roads.geojson", "towns.csv", "milestones.csv")]
    form = dict(zip(("ROADS", "SITES", "EVIDENCE"), files, strict=True))
    out = tmp_path / "résultats"
    done = process(
        "date_roads", **form, SITE_DATE="date", EARLIEST="-150", SETTINGS=QUICK, OUTPUT=out
    )
    assert done.returncode == 0, done.stderr
    direct = chronovia.run(*files, time={"earliest": -150}, steps=["dating"])
    pd.testing.assert_frame_equal(chronovia.load(out).dates, direct.dates)
    assert "layername=dates" in done.stdout

    seen = (installed.folder / "bin" / "chronovia.env").read_text()
    assert not [name for name in ("PYTHONHOME=", "PROJ_DATA=", "GDAL_DATA=") if name in seen]

    shutil.rmtree(demo)
    moved = out.rename(tmp_path / "moved")
    assert process("run_study", FILE=moved / "study.toml", OUTPUT=out).returncode == 0
    assert tables(out) == tables(moved)


def test_selections_filters_and_unsaved_edits_are_what_is_dated(script, tmp_path):
    said = script("""
roads.setSubsetString("id NOT IN ('R001', 'R002')")
towns.startEditing()
towns.addAttribute(QgsField("fid", 2))  # as after a merge, a fid that does not tell rows apart
for town in towns.getFeatures():
    towns.changeAttributeValue(town.id(), towns.fields().indexOf("fid"), 7)
towns.changeAttributeValue(3, towns.fields().indexOf("date"), "44 BC")
new = QgsFeature(towns.getFeature(60))
new["id"], new["name"] = "T99", "Nova"
towns.addFeature(new)
towns.selectByExpression("id <= 'T30' OR name = 'Nova'")
form["SITES"] = QgsProcessingFeatureSourceDefinition(towns.id(), selectedFeaturesOnly=True)
context = QgsProcessingContext()
context.setProject(project)
processing.run("chronovia:date_roads", form | {"EARLIEST": "200 BC"}, context=context)
print(json.dumps([layer.name for layer in context.layersToLoadOnCompletion().values()]))
""")
    sites = chronovia.load(tmp_path / "out").sites.set_index("id")
    assert list(sites.index) == ["T99", *(f"T{number:02}" for number in range(1, 31))]
    assert sites.loc["T03", "year"] == -44
    assert sites.loc["T03", "row"] == 3
    roads = gpd.read_file(next(tmp_path.glob("out/layers-*/input-roads.gpkg")))
    assert roads["id"].min() == "R003"
    assert {"When each road came into use", "Sites"} <= set(json.loads(said.splitlines()[-1]))


def test_problems_name_the_layer_and_its_feature_and_leave_nothing(script, tmp_path):
    said = script("""
towns.dataProvider().changeAttributeValues({12: {towns.fields().indexOf("date"): "<b>soon"}})
towns.setSubsetString("id > 'T05'")
for algorithm in ("check", "date_roads"):
    try:
        processing.run(f"chronovia:{algorithm}", form)
    except QgsProcessingException as error:
        print(error)
""")
    assert said.count("My towns, feature 12") == 2
    assert ".gpkg" not in said
    assert "Traceback" not in said
    assert not list(tmp_path.glob("out/*"))


def test_a_sheet_is_read_as_excel_shows_it_unless_only_a_part_is_wanted(script, demo):
    book = openpyxl.Workbook()
    book.active.append(["name", "lon", "lat", "date"])
    book.active.append(["Decoy", 14, 37.5, 10])
    sheet = book.create_sheet("Towns")
    sheet.append(["name", "lon", "lat", "date"])
    for place, town in enumerate(pd.read_csv(demo / "towns.csv")[:9].itertuples()):
        sheet.append([town.name, town.lon, town.lat, 300 - 20 * place])
        sheet.cell(place + 2, 4).number_format = '0" BC"' if place < 4 else "0"
    book.save(demo / "towns.xlsx")
    pd.DataFrame(list(sheet.values)[1:], columns=next(sheet.values)).to_excel(
        demo / "plain.xlsx", index=False
    )
    script("""
form["SITES"] = QgsVectorLayer(f"{demo}/towns.xlsx|layername=Towns")
processing.run("chronovia:date_roads", form | {"OUTPUT": f"{demo}/whole"})
form["SITES"].setSubsetString("date < 230")
try:
    processing.run("chronovia:date_roads", form | {"OUTPUT": f"{demo}/refused"})
except QgsProcessingException as error:
    open(f"{demo}/refusal.txt", "w").write(str(error))
form["SITES"] = QgsVectorLayer(f"{demo}/plain.xlsx")
form["SITES"].setSubsetString("date < 230")
processing.run("chronovia:date_roads", form | {"OUTPUT": f"{demo}/part"})
""")
    assert "only by their cell format" in (demo / "refusal.txt").read_text()
    assert list(chronovia.load(demo / "whole").sites["year"][2:6]) == [-260, -240, 220, 200]
    assert list(chronovia.load(demo / "part").sites["year"]) == [220, 200, 180, 160, 140]


def test_the_earliest_date_may_come_from_regions(process, demo):
    halves = [shapely.box(12, 36, 14, 39), shapely.box(14, 36, 16, 39)]
    regions = gpd.GeoDataFrame({"annexed": ["241 BC", "AD 200"]}, geometry=halves, crs=4326)
    regions.to_file(demo / "regions.gpkg")
    form = {"ROADS": demo / "roads.geojson", "SITES": demo / "towns.csv", "OUTPUT": demo / "out"}
    form |= {"REGIONS": demo / "regions.gpkg", "REGION_DATE": "annexed", "SETTINGS": QUICK}
    done = process("date_roads", **form)
    assert done.returncode == 0, done.stderr
    result = chronovia.load(demo / "out")
    years, east = result.dates["year_early"], result.segments.geometry.bounds["minx"] > 14
    assert years[~east].min() < 200 <= years[east].min()


def test_check_says_what_was_understood(process, demo):
    done = process("check", ROADS=demo / "roads.geojson", SITES=demo / "towns.csv")
    assert done.returncode == 0, done.stderr
    assert "Sites: 70" in done.stdout


def test_cancel_stops_the_process_and_leaves_earlier_results(script, installed, demo, tmp_path):
    chronovia.run(demo / "study.toml", out=tmp_path / "out", steps=["activation"])
    before = sorted((tmp_path / "out").rglob("*")), tables(tmp_path / "out")
    said = script("""
class Impatient(QgsProcessingFeedback):
    def setProgressText(self, text):
        if "ensemble" in text:
            print("progress", self.progress())
            self.cancel()

form["SETTINGS"] = "steps = ['ensemble']\\nensemble.draws = 100000\\nensemble.route_noise = 0.1"
try:
    processing.run("chronovia:date_roads", form, feedback=Impatient())
except QgsProcessingException as error:
    print(error)
""")
    assert 0 < float(said.split()[1]) < 100
    assert "Cancelled." in said
    assert not psutil.pid_exists(int((installed.folder / "bin" / "chronovia.pid").read_text()))
    assert (sorted((tmp_path / "out").rglob("*")), tables(tmp_path / "out")) == before


def test_nothing_is_installed_unasked(process, installed, demo):
    done = process("check", path=os.defpath, ROADS=demo / "roads.geojson", SITES=demo / "towns.csv")
    assert done.returncode != 0
    assert "chronovia:install" in done.stdout + done.stderr
    assert not (installed.folder / "profiles" / "default" / "chronovia-environment").exists()
