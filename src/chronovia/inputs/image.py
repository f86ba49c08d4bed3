"""Road images, and where on the earth they lie."""

import warnings
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import shapely
from PIL import Image, TiffImagePlugin

from chronovia.basics import limits
from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.errors import refusal
from chronovia.inputs import files
from chronovia.inputs.cells import parse_number
from chronovia.inputs.crs import STATE_CRS, choose_crs, locate, off_earth, parse_crs, to_lonlat
from chronovia.inputs.data import RoadImage
from chronovia.inputs.ink import road_mask, to_bytes
from chronovia.inputs.table import Findings
from chronovia.study.sources import Roads

Transform = tuple[float, float, float, float, float, float]
_FORMATS = ("PNG", "TIFF", "JPEG", "BMP", "GIF", "WEBP")
_GIVE_BOUNDS = "Give bounds = [west, south, east, north] in [roads], or add a world file."


def _check_pixels(file: Path, width: int, height: int) -> None:
    if width * height > limits.PIXELS:
        cause = f"This has {width:,} x {height:,} pixels, and the limit is {limits.PIXELS:,}."
        raise refusal(cause, "Export it at a lower resolution, or use the roads as lines.", file)


def _open_picture(file: Path) -> Image.Image:
    # Pillow's own limit is lower than ours, and can only be set for the whole process.
    theirs, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        with file.open("rb") as stream:
            picture = Image.open(stream, formats=_FORMATS)
            _check_pixels(file, *picture.size)
            picture.load()
    finally:
        Image.MAX_IMAGE_PIXELS = theirs
    return picture


def _tones(picture: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """Give a picture's grey and, if it has one, its opacity."""
    if picture.mode.startswith(("I", "F")):
        values = np.asarray(picture)
        visible = np.isfinite(values) & (values != picture.info.get("transparency", np.nan))
        return Image.fromarray(to_bytes(values, visible)), Image.fromarray(visible).convert("L")
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        return picture.convert("L"), picture.getchannel("A")
    return picture.convert("L"), None


def _has_own_position(file: Path) -> bool:
    """Tell whether a TIFF has the tags of a GeoTIFF: a tie point, or a transformation."""
    with file.open("rb") as stream:
        return not {33922, 34264}.isdisjoint(TiffImagePlugin.TiffImageFile(stream).tag_v2)


def _read_geotiff(file: Path) -> tuple[Image.Image, Image.Image, Transform | None, str | None]:
    try:
        import rasterio
    except ImportError:
        fix = f"Install it with: pip install rasterio. Or: {_GIVE_BOUNDS}"
        raise refusal("Reading a GeoTIFF's position needs rasterio.", fix, file) from None
    # From memory, GDAL sees none of the files beside this one, which could point anywhere.
    with rasterio.MemoryFile(file.read_bytes()) as memory, memory.open(driver="GTiff") as tiff:
        _check_pixels(file, tiff.width, tiff.height)
        values, alpha = tiff.read(1), tiff.dataset_mask()
        if tiff.colorinterp[0].name == "palette":
            colours = np.array([colour[:3] for _, colour in sorted(tiff.colormap(1).items())])
            values = colours.mean(axis=1).astype(np.uint8)[values]
        elif tiff.count >= 3:
            values = tiff.read((1, 2, 3)).mean(axis=0, dtype=np.float32).astype(values.dtype)
        alpha[~np.isfinite(values)] = 0
        transform = None if tiff.transform.is_identity else tiff.transform[:6]
        crs = tiff.crs.to_wkt() if tiff.crs else None
    return Image.fromarray(to_bytes(values, alpha > 0)), Image.fromarray(alpha), transform, crs


def _read_world(file: Path) -> Transform:
    with files.reading(file, "a world file of six numbers"):
        a, d, b, e, x, y = map(parse_number, file.read_text(encoding="utf-8-sig").lower().split())
    # A world file places the centre of the first pixel, not its corner.
    return a, b, x - (a + b) / 2, d, e, y - (d + e) / 2


def _crs_beside(beside: dict[str, Path]) -> str | None:
    for ending, file in beside.items():
        with files.reading(file, "a CRS"):
            if ending == ".prj":
                return file.read_text(encoding="utf-8-sig").strip()
            if ending.endswith(".xml") and (crs := ElementTree.parse(file).findtext("SRS")):
                return crs
    return None


def _apply(transform: Transform, cols: Floats | Ints, rows: Floats | Ints) -> Floats:
    a, b, c, d, e, f = transform
    return np.column_stack([a * cols + b * rows + c, d * cols + e * rows + f])


def pixel_centres(image: RoadImage, file: Path, most: int | None = None) -> Floats:
    """Give the longitude and latitude of the road pixels, or of an even sample of them."""
    pixels = np.flatnonzero(image.mask)
    rows, cols = np.divmod(pixels[:: len(pixels) // most + 1 if most else 1], image.mask.shape[1])
    points = _apply(image.transform, cols + 0.5, rows + 0.5)
    return to_lonlat(points, parse_crs(image.crs, file), file)


def read_image(source: Roads, area: shapely.Geometry | None, findings: Findings) -> RoadImage:
    """Read the road pixels, placed by ``bounds``, else a GeoTIFF's own tags, else a world file."""
    file, *others = source.files
    if others:
        raise refusal("An image cannot be one of several files.", "Merge them in a GIS.", file)
    beside = files.sidecars(file)
    for key in ("layer", "where", "id", "cost", "name", "built", "closed"):
        if getattr(source, key):
            findings.add(f"An image has no columns or layers for {key}.", "Remove that key.", file)
    world = next((beside[end] for end in files.world_endings(file) if end in beside), None)
    transform, own_crs = _read_world(world) if world else None, _crs_beside(beside)
    with files.reading(file, "an image"), warnings.catch_warnings(action="ignore"):
        alpha: Image.Image | None
        if (
            file.suffix.lower().startswith(".tif")
            and not source.bounds
            and (not (world and own_crs) or _has_own_position(file))
        ):
            grey, alpha, inner, inner_crs = _read_geotiff(file)
            if inner and world:
                findings.note(file, f"its own tags outrank the world file {world.name}.")
            transform, own_crs = inner or transform, inner_crs or own_crs
            world = None if inner else world
        else:
            grey, alpha = _tones(_open_picture(file))
    width, height = grey.size
    if source.bounds:
        west, south, east, north = source.bounds
        transform = ((east - west) / width, 0, west, 0, (south - north) / height, north)
        own_crs = None
    if transform is None or transform[0] * transform[4] == transform[1] * transform[3]:
        raise refusal("Nothing says where this image lies.", _GIVE_BOUNDS, file)
    crs = choose_crs(own_crs, source.crs, file, findings)
    corners = _apply(transform, np.array([0.5, width - 0.5]), np.array([0.5, height - 0.5]))
    if off_earth(locate(corners, crs, file)).any():
        raise refusal(f"The image does not lie on the earth in {crs.name}.", STATE_CRS, file)

    image = RoadImage(road_mask(grey, alpha), transform, crs.srs)
    if area is not None:
        image.mask[image.mask.copy()] = shapely.intersects_xy(area, pixel_centres(image, file))
    count = np.count_nonzero(image.mask)
    if not count:
        cause = f"The image shows no roads{'' if area is None else ' in the study area'}."
        raise refusal(cause, "Draw them dark on light, or light on dark.", file)
    if count > limits.ROAD_PIXELS and source.cell_km is None:
        cause = f"This has {count:,} road pixels, and the limit is {limits.ROAD_PIXELS:,}."
        raise refusal(cause, "Coarsen it with cell_km in [roads].", file)
    placed = "bounds" if source.bounds else world.name if world else "its own tags"
    findings.note(file, f"{count:,} of {width:,} x {height:,} pixels are road, placed by {placed}.")
    return image
