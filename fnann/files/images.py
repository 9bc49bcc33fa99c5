"""PNG and JPEG files as patterns: dark pixels are +1 and light ones -1."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from fnann import checks
from fnann.errors import InputError

MOST_PIXELS = 120_000_000
WORKING_SIDE = 512  # a larger photograph is shrunk towards this as it is read
LEAST_CONTRAST = 1 / 128  # of the brightest pixel; any less is a blank image's rounding noise
PURE = 0.01  # how near paint is to white or black
LEAST_SHADED = 0.3  # of its pixels, for a picture to be a photograph and not a drawing
CLEARLY = 0.03  # the gain in agreeing pixels that shows paint


class Images(NamedTuple):
    """Pictures on one grid."""

    patterns: np.ndarray  # (K, rows * columns) of ±1
    shape: tuple[int, int]  # rows, columns


class Cue(NamedTuple):
    """A picture to recall from."""

    pattern: np.ndarray  # (rows * columns,) of ±1
    painted: np.ndarray  # true where the picture is hidden


def load_images(paths: Iterable[str | Path], resolution: int | tuple[int, int] = 64) -> Images:
    """Stretch images to one grid, and split each one's pixels into dark and light.

    `resolution` is the grid's longer side, with the median image's proportions, or its shape.
    """
    for side in resolution if isinstance(resolution, tuple) else [resolution]:
        checks.count("resolution", side)
    paths = [paths] if isinstance(paths, str | os.PathLike) else paths
    greys = [_read(Path(path)) for path in paths]
    if not greys:
        raise InputError("There are no images to load: paths is empty.")
    shape = resolution if isinstance(resolution, tuple) else _grid(greys, resolution)
    return Images(np.stack([_pattern(_on_grid(grey, shape)) for grey in greys]), shape)


def load_cue(path: str | Path, stored: Images) -> Cue:
    """Read a cue on the stored images' grid, and find any part that has been painted over.

    Pure white or black in a photograph counts as paint if the rest, read without it, is clearly
    more like a stored image. Such pixels say nothing about what lay under them.
    """
    grey = _on_grid(_read(Path(path)), stored.shape)
    white, black = grey > 1 - PURE, grey < PURE

    def likeness(cue: Cue) -> float:
        agreement = (stored.patterns == cue.pattern[None])[:, ~cue.painted].mean(axis=1).max()
        return agreement - CLEARLY * cue.painted.any()

    readings = [Cue(_pattern(grey), np.zeros(grey.shape, bool))]
    if np.mean(~white & ~black) > LEAST_SHADED:
        for paint in (white, black):
            pattern = readings[0].pattern.copy()
            pattern[~paint] = _pattern(grey[~paint])
            readings.append(Cue(pattern, paint))
    return max(readings, key=likeness)


def _on_grid(grey: Image.Image, shape: tuple[int, int]) -> np.ndarray:
    return np.asarray(grey.resize(shape[::-1], Image.Resampling.BOX)).ravel()


def _pattern(grey: np.ndarray) -> np.ndarray:
    return np.where(_is_dark(grey), 1, -1).astype(np.int32)


def _grid(images: list[Image.Image], longer: int) -> tuple[int, int]:
    aspect = float(np.exp(np.median([np.log(image.width / image.height) for image in images])))
    shorter = max(1, round(longer / max(aspect, 1 / aspect)))
    return (shorter, longer) if aspect > 1 else (longer, shorter)


def _read(path: Path) -> Image.Image:
    """A file's brightness from 0 to 1, the right way up."""
    too_large = f"{path} has over {MOST_PIXELS:,} pixels. Save a smaller copy."
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about size, which is checked here, and untidy EXIF
        try:
            image = Image.open(file, formats=("PNG", "JPEG"))
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            image.draft("L", (WORKING_SIDE, WORKING_SIDE))
            ImageOps.exif_transpose(image, in_place=True)
            return _brightness(image)
        except Image.DecompressionBombError:
            raise InputError(too_large) from None
        except UnidentifiedImageError:
            raise InputError(f"{path} is not a PNG or JPEG image. Save it as one.") from None
        except (OSError, SyntaxError, ValueError) as error:
            raise InputError(f"{path} is damaged ({error}). Save or copy it again.") from None


def _brightness(image: Image.Image) -> Image.Image:
    factor = max(1, min(image.size) // WORKING_SIDE)

    def shrunk(band: Image.Image) -> np.ndarray:
        return np.asarray(band.reduce(factor), np.float32)

    if image.mode == "I;16":  # converting this to 8 bits would clip it, not scale it
        opaque = np.asarray(image) != image.info.get("transparency", -1)
        grey = shrunk(Image.fromarray(np.asarray(image, np.float32) * opaque)) / 65535
        alpha = shrunk(Image.fromarray(opaque).convert("F")) / 255
    elif image.has_transparency_data:
        bands = image.convert("RGBA").convert("LA").convert("La").split()  # grey times alpha
        grey, alpha = (shrunk(band) / 255 for band in bands)
    else:
        return Image.fromarray(shrunk(image.convert("L")) / 255)
    # A light drawing would vanish on white, so it goes on black.
    is_light = grey.sum() > 0.75 * alpha.sum()
    return Image.fromarray(grey if is_light else grey + 1 - alpha)


def _is_dark(grey: np.ndarray) -> np.ndarray:
    """Otsu's split: the threshold that leaves the most variance between dark and light."""
    levels = np.sort(grey).astype(float)
    if levels[-1] - levels[0] <= LEAST_CONTRAST * levels[-1]:
        return np.full(grey.shape, levels.mean() < 0.5)
    darker = np.arange(1, len(levels))
    between = np.cumsum(levels - levels.mean())[:-1] ** 2 / (darker * (len(levels) - darker))
    return grey <= levels[between.argmax()]
