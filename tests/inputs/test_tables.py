from datetime import date

import openpyxl
import pandas as pd
import pytest
from inputs.desk import ENGINES, HEADER, TOWNS, assert_probes, assert_towns, csv, roads, towns
from odf import opendocument, table
from odf.text import P

import chronovia

CLEAN = csv([HEADER, *TOWNS])
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAVED_AS = {
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " , "),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "titles": "Towns, forts, and ports\nx and y are degrees\n\n" + SEMICOLONS + "\nSource: atlas\n",
    "empty rows and columns": "\n,,,,,\n" + csv([["", *row, ""] for row in (HEADER, *TOWNS)]),
    "quoted commas": csv([[f'"{c}"'.replace(".", ",") for c in r] for r in (HEADER, *TOWNS)]),
    "header again": csv([HEADER, TOWNS[0], HEADER, *TOWNS[1:]]),
    "total": CLEAN + "Total,30.6,108.2,10\n",
    "angles": CLEAN.replace("10.4", "10°24′E").replace("36.2", "36° 12' 0'' N"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_text_as_people_save_it(desk, form):
    desk.save("sites.csv", SAVED_AS[form])
    assert_towns(desk.read().sites)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(desk, encoding):
    desk.save("sites.txt", CLEAN.replace("West", "Béja – Œa"), encoding)
    assert desk.read(sites="sites.txt").sites["name"][0] == "Béja – Œa"


def test_a_short_table_with_a_minus_sign_is_utf_8(desk):
    desk.save("sites.csv", "id,longitude,latitude,start date\n1,10.05,36.001,16\n2,10.2,36,−27\n")
    assert desk.read().sites["year"].tolist() == [16, -27]


@pytest.mark.parametrize(
    "header",
    [
        ["Name", "Longitude (X)", "Latitude (Y)", "Start Date"],
        ["SITE", "LONG", "LAT", "YEAR"],
        ["Latin name", "x_coord", "y_coord", "founded"],
        ["title", "reprLong", "reprLat", "minDate"],
        ["Ort", "Länge", "Breite", "Datierung"],
        ["site_name", "decimalLongitude", "decimalLatitude", "not_before"],
        ["title", "representative_longitude", "representative_latitude", "date_not_before"],
        ["latin", "lng", "lat", "start_yr"],
        ["Ancient Toponym", "Longitude (X)", "Latitude (Y)", "Established"],
    ],
)
def test_usual_headers(desk, header):
    desk.save("sites.csv", csv([header, *TOWNS]))
    assert_towns(desk.read().sites)


@pytest.mark.parametrize(
    ("first", "second", "key"),
    [("lon", "X", "x"), ("year", "Date", "date"), ("Greek name", "Modern name", "name")],
)
def test_two_headers_that_fit_are_both_named(desk, first, second, key):
    position = ["name", "x", "y", "date"].index(key)
    header = [*HEADER[:position], first, *HEADER[position + 1 :], second]
    desk.save("sites.csv", csv([header, *([*town, 1] for town in TOWNS)]))
    assert f"'{first}', '{second}' could each be" in desk.refusal()
    assert_towns(desk.read(sites={key: first.upper()}).sites)


def test_every_problem_of_every_file_is_listed_at_once(desk):
    desk.save(
        "sites.csv",
        csv([HEADER, ["A", "ten", 36, 5], ["B", 10, "", 0], ["C", 10, 96, "?!"], *TOWNS]),
    )
    desk.save("finds.csv", "lon,lat,when\n10,36,5\n")
    message = desk.refusal(roads={"cost": "slope"}, evidence="finds.csv")
    for part in (
        "roads.geojson: There is no column 'slope'",
        "row 2, column 'lon': 'ten' is not a number",
        "row 3: The position is missing",
        "row 3, column 'year': '0' often stands",
        "row 4: (10, 96) is not on the earth",
        "row 4, column 'year'",
        "finds.csv: No column is recognised as the date",
    ):
        assert part in message


def test_a_long_list_of_like_problems_is_counted(desk):
    desk.dated(*["Roman"] * 50)
    assert desk.refusal().count("\n") == 0
    assert "row 2, column 'year', and 49 more (row 3, row 4," in desk.refusal()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (CLEAN.replace("10.4", "10,4"), "row 3: This has 5 cells"),
        (CLEAN.replace("East", '"East'), "row 3: A quotation mark opens"),
        (CLEAN[:-4], "row 4: The last row has too few cells"),
        (CLEAN.replace("10.4,36.0", "0,0"), "row 3: The position is missing"),
        (CLEAN.replace("10.4", "10.4 N"), "belongs to the other axis"),
        (csv([HEADER]), "0 rows of data"),
    ],
)
def test_rows_that_cannot_be_trusted(desk, content, said):
    desk.save("sites.csv", content)
    assert said in desk.refusal()


def test_rows_with_no_position_can_be_left_out_as_the_message_says(desk):
    desk.save("sites.csv", CLEAN + "Lost,,,20\n")
    assert """where = '"lon" IS NOT NULL'""" in desk.refusal()
    assert_towns(desk.read(sites={"where": '"lon" IS NOT NULL'}).sites)


@pytest.mark.parametrize("number", ["{:.3f}".format, "{:,.3f}".format, "{:,.0f}".format])
def test_metres_need_a_crs(desk, number):
    points = towns().to_crs(32632)
    rows = [
        [t.name, number(t.geometry.x), number(t.geometry.y), t.year] for t in points.itertuples()
    ]
    desk.save("sites.csv", csv([["name", "easting", "northing", "year"], *rows], ";"))
    assert "crs" in desk.refusal()
    assert_probes(desk.run(sites={"crs": 32632}).segments)
    assert "swap" in desk.refusal(sites={"crs": 32632, "x": "northing", "y": "easting"})


def test_swapped_axes_in_any_file(desk):
    desk.save("finds.csv", csv([["name", "lat", "lon", "year"], *TOWNS]))
    assert "finds.csv: The axes seem swapped" in desk.refusal(evidence="finds.csv")
    desk.save("turned.gpkg", roads(*roads().affine_transform([0, 1, 1, 0, 0, 0])))
    assert "swapped" in desk.refusal(roads="turned.gpkg")
    desk.save("sites.csv", "name,lon,lat,year\nRegina,50.4,-104.6,1882\n")
    assert "swapped" in desk.refusal()


def test_sites_far_from_every_road(desk):
    assert "No point is near the roads" in desk.refusal(sites={"crs": "EPSG:3857"})


def test_namesakes_are_other_sites_but_an_id_is_one(desk):
    rows = [["Colonia", 10.4, 36, 5], ["Colonia", 10, 36, 9]]
    desk.save("sites.csv", csv([HEADER, *rows]))
    assert desk.read().sites["id"].tolist() == ["Colonia (2)", "Colonia (1)"]
    desk.save("sites.csv", csv([["id", *HEADER[1:]], *rows]))
    assert "row 3: The id 'Colonia' is also in row 2" in desk.refusal()


def test_ids_and_names_stay_as_typed(desk):
    desk.save("sites.csv", "id,name,lon,lat,year\n007,NA,10,36,5\n7,1e3,10.2,36,6\n")
    assert desk.read().sites[["id", "name"]].to_numpy().tolist() == [["007", "NA"], ["7", "1e3"]]


def save_xlsx(desk, change=lambda sheet: None, rows=(HEADER, *TOWNS)):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(desk.folder / "sites.xlsx")
    return "sites.xlsx"


@pytest.mark.parametrize("name", ["sites.xlsx", "sites.ods"])
def test_the_sheet_with_coordinates_is_found(desk, name):
    with pd.ExcelWriter(desk.folder / name, engine=ENGINES[name[6:]]) as book:
        pd.DataFrame({"Read me": ["Towns"]}).to_excel(book, sheet_name="Notes")
        frame = pd.DataFrame(TOWNS, columns=HEADER)
        frame.to_excel(book, sheet_name="Towns", startrow=3, startcol=2, index=False)
    inputs = desk.read(sites=name)
    assert_towns(inputs.sites)
    assert inputs.site_rows["row"].tolist() == [5, 6, 7]
    assert inputs.study.sites.sheet == "Towns"
    assert "'Notes', 'Towns'" in desk.refusal(sites={"path": name, "sheet": "Cities"})


def test_two_sheets_that_fit_are_both_named_unless_one_is_hidden(desk):
    name = save_xlsx(desk, lambda sheet: sheet.parent.copy_worksheet(sheet))
    assert "'Sheet', 'Sheet Copy'" in desk.refusal(sites=name)
    save_xlsx(desk, lambda s: setattr(s.parent.copy_worksheet(s), "sheet_state", "hidden"))
    assert_towns(desk.read(sites=name).sites)


@pytest.mark.parametrize("year", [-600, -20, 0, 1, 60, 80, 1890])
@pytest.mark.parametrize("others", [[-50, 80], [1885, 1910], []])
def test_a_year_formatted_as_a_day_is_never_another_year(desk, year, others):
    rows = [HEADER, *(["T", 10 + n / 10, 36, y] for n, y in enumerate([year, *others]))]
    name = save_xlsx(desk, lambda sheet: setattr(sheet["D2"], "number_format", "dd/mm/yyyy"), rows)
    try:
        assert desk.read(sites=name).sites["year"][0] == year
    except chronovia.InputError as error:
        assert "row 2, column 'year'" in str(error)  # noqa: PT017


def test_real_days_in_a_workbook(desk):
    rows = [HEADER, ["A", 10, 36, date(1905, 6, 1)], ["B", 10.2, 36, date(1911, 2, 3)]]
    assert desk.read(sites=save_xlsx(desk, rows=rows)).sites["year"].tolist() == [1905, 1911]


@pytest.mark.parametrize("cell", ["#REF!", "=D2+30"])
def test_an_error_or_an_uncomputed_formula_is_no_empty_cell(desk, cell):
    name = save_xlsx(desk, lambda sheet: sheet.cell(3, 4, cell))
    assert f"row 3, column 'year': '{cell}'" in desk.refusal(sites=name)


def test_merged_cells_count_in_each_of_their_rows(desk):
    name = save_xlsx(desk, lambda sheet: sheet.merge_cells("D2:D3"))
    assert desk.read(sites=name).sites["year"].tolist() == [-50, -50, 80]

    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Towns")
    for values in (HEADER, *TOWNS):
        sheet.addElement(row := table.TableRow())
        for value in values:
            span = {"numberrowsspanned": 2} if value == -50 else {}
            cell = table.TableCell(valuetype="string", **span)
            cell.addElement(P(text=str(value)))
            row.addElement(table.CoveredTableCell() if value == -20 else cell)
    book.spreadsheet.addElement(sheet)
    book.save(desk.folder / "sites.ods")
    assert desk.read(sites="sites.ods").sites["year"].tolist() == [-50, -50, 80]


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson"])
def test_point_layers(desk, suffix):
    assert_towns(desk.read(sites=desk.save(f"sites.{suffix}", towns().to_crs(3395))).sites)


@pytest.mark.parametrize(
    "field",
    [
        '<Data name="year"><value>{}</value></Data>',
        '<SchemaData><SimpleData name="year">{}</SimpleData></SchemaData>',
    ],
)
def test_kml_points(desk, field):
    marks = "".join(
        f"<Placemark><name>{name}</name><ExtendedData>{field.format(year)}</ExtendedData>"
        f"<Point><coordinates>{lon},{lat}</coordinates></Point></Placemark>"
        for name, lon, lat, year in TOWNS
    )
    kml = f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{marks}</Document></kml>'
    assert_towns(desk.read(sites=desk.save("sites.kml", kml)).sites)


def test_a_point_layer_with_years_and_phrases_in_one_column(desk):
    desk.save("sites.geojson", towns().assign(year=[-50, "20 BC", 80.0]).to_json())
    assert_towns(desk.read(sites="sites.geojson").sites)


def test_the_key_of_a_geopackage_is_a_column(desk):
    towns().assign(id=[7, 8, 9]).to_file(desk.folder / "sites.gpkg", FID="id")
    assert desk.read(sites="sites.gpkg").sites["id"].tolist() == ["7", "8", "9"]


FRAME = pd.DataFrame(TOWNS, columns=HEADER)
FRAMES = {
    "plain": FRAME,
    "text": FRAME.astype(str),
    "nullable": FRAME.convert_dtypes(),
    "arrow": FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "categories": FRAME.astype("category"),
    "indexed": FRAME.set_index("name"),
    "repeated index": FRAME.set_axis([3, 3, 1]),
    "points": towns().to_crs(32632).rename_geometry("place"),
}


@pytest.mark.parametrize("form", FRAMES)
def test_data_frames(desk, form):
    frame, before = FRAMES[form], FRAMES[form].copy()
    time = {"boundaries": [0, 50, 100]}
    result = chronovia.run(
        roads().to_crs(3857), frame, steps="activation", time=time, progress=False
    )
    assert_towns(result.sites)
    assert_probes(result.segments)
    assert frame.equals(before)


def test_timestamps_in_a_data_frame(desk):
    frame = FRAME.assign(year=pd.to_datetime(["1885-06-01", None, "1902-01-31"]))
    years = chronovia.run(roads(), frame, steps="activation", progress=False).sites["year"]
    assert years.fillna(0).tolist() == [1885, 0, 1902]
