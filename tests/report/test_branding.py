"""The owner's colour, introduction and logo, whatever they are given as."""

import io
import itertools
import random

import pytest
from PIL import Image

from matchweek.errors import UnreadableError
from matchweek.report.contents.branding import Branding
from matchweek.report.pictures import logo
from matchweek.report.pictures.colours import contrast
from matchweek.settings.report import ReportSettings


def noise(width, height):
    return Image.frombytes("RGB", (width, height), random.Random(0).randbytes(3 * width * height))


def read(image, path, **options):
    image.save(path, **options)
    return Image.open(io.BytesIO(logo.read_logo(path).png)).convert("RGB")


def test_contrast_agrees_with_the_known_figures():
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    assert contrast("#ffffff", "#767676") == pytest.approx(4.54, abs=0.005)  # the lightest grey that passes on white


def test_any_colour_can_be_read_in_light_and_dark():
    for channels in itertools.product(("00", "44", "77", "bb", "ff"), repeat=3):
        branding = Branding(colour="#" + "".join(channels))
        pairs = [(branding.on_masthead, branding.colour)]
        pairs += [(branding.on_light, paper) for paper in ("#ffffff", "#f6f5f1", "#fff0e3", "#fff8e1")]
        pairs += [(branding.on_dark, paper) for paper in ("#131518", "#1d2025", "#36220f", "#2a2718")]
        assert min(contrast(*pair) for pair in pairs) >= 4.5, channels
    assert Branding(colour="#7a1f3d").on_light == "#7a1f3d"


def test_the_introduction_is_split_at_blank_lines_and_loses_control_characters():
    settings = ReportSettings(introduction="\r\nOne\r\nline.\r\n \r\nTwo\x1b\x00.\n\n\n")
    assert Branding.of(settings).introduction == ("One line.", "Two .")


@pytest.mark.parametrize(
    ("mode", "name"),
    [("RGB", "a.jpg"), ("CMYK", "a.jpg"), ("P", "a.gif"), ("RGBA", "a.webp"), ("LA", "a.png"), ("I;16", "a.png")],
)
def test_a_logo_looks_the_same_however_it_was_saved(tmp_path, mode, name):
    grey = Image.new(mode, (60, 30), 128 * 257) if mode == "I;16" else Image.new("L", (60, 30), 128).convert(mode)
    image = read(grey, tmp_path / name)
    assert image.size == (60, 30) and image.getpixel((30, 15)) == pytest.approx((128, 128, 128), abs=3)


def test_a_photograph_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert read(Image.new("RGB", (60, 30)), tmp_path / "a.jpg", exif=exif).size == (30, 60)


@pytest.mark.parametrize(("ink", "behind"), [("black", (255, 255, 255)), ("white", (23, 25, 28))])
def test_a_transparent_logo_is_put_on_a_background_that_shows_it(tmp_path, ink, behind):
    image = Image.new("RGBA", (100, 100))
    image.paste(ink, (30, 30, 70, 70))
    assert read(image, tmp_path / "a.png").getpixel((0, 0)) == behind


def test_a_detailed_logo_is_made_small_and_keeps_its_shape(tmp_path):
    noise(800, 200).save(tmp_path / "a.png")
    small = logo.read_logo(tmp_path / "a.png")
    assert len(small.png) <= 10_000 and small.width / small.height == pytest.approx(4, abs=0.2)


def cut_short(path):
    noise(50, 50).save(path)
    path.write_bytes(path.read_bytes()[:2000])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "there is no such file"),
        (lambda path: path.mkdir(), "it is a folder"),
        (lambda path: path.write_text("<svg/>"), "it is not a PNG, JPEG, GIF or WebP image"),
        (lambda path: path.write_bytes(bytes(10_000_001)), "it is larger than 10 MB"),
        (lambda path: Image.new("1", (6000, 6000)).save(path), "it has more than 25 million pixels"),
        (lambda path: Image.new("RGBA", (9, 9)).save(path), "it is wholly transparent"),
        (cut_short, "it cannot be read: .*truncated"),
    ],
)
def test_a_logo_that_cannot_be_used_is_refused_with_the_cause(tmp_path, make, cause):
    make(tmp_path / "a.png")
    with pytest.raises(UnreadableError, match=cause):
        logo.read_logo(tmp_path / "a.png")
