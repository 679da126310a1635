"""The chart that `sorter evaluate --plot` draws."""

from xml.etree import ElementTree

import pytest
from PIL import Image

from sorter.cli.chart import plot_deviations

DEVIATIONS = {"flowers": [0.01] * 100 + [0.31] * 10 + [0.51], "<a & b>\n": [1.0], "none": []}


def test_bars_stand_on_a_log_scale_and_labels_stay_text(tmp_path):
    plot_deviations(DEVIATIONS, 0.2, str(tmp_path / "chart.SVG"))
    shapes = list(ElementTree.parse(tmp_path / "chart.SVG").getroot())
    words = {shape.text for shape in shapes}
    assert {"flowers (111)", "<a & b>\\n (1)", "none (0)", "threshold 0.2", "100"} <= words
    bars = [shape for shape in shapes if shape.get("opacity") == "0.65"][:4]
    hundred, ten, one, last = (float(bar.get("height")) for bar in bars)
    assert hundred - ten == pytest.approx(ten - one, abs=0.01) and one == last > 0


def test_the_ending_chooses_the_format(tmp_path):
    for name in ("chart.png", "chart.jpg", "chart.pdf"):
        plot_deviations(DEVIATIONS, 1, str(tmp_path / name))
    formats = [Image.open(tmp_path / name).format for name in ("chart.png", "chart.jpg")]
    assert formats == ["PNG", "JPEG"]
    assert (tmp_path / "chart.pdf").read_bytes().startswith(b"%PDF")
