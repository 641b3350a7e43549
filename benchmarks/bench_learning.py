"""Do votes improve the choice of emotion? A simulation. `--plot FILE.svg` also draws the curves."""

import argparse
import asyncio
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from typing import Any

import pygal
from pygal.style import Style

from db.opening import locate, open_database
from tests.support.raters import Crowd

SERVERS, VOTES, EVERY = 12, 300, 50
CROWDS: dict[str, dict[str, Any]] = {
    "A taste of their own": {},
    "The same, with a troll": {"trolling": 0.3},
    "The policy's own taste": {"agrees": True},
}


async def simulate(settings: dict[str, Any]) -> list[list[float]]:
    with TemporaryDirectory() as folder:
        async with open_database(locate(Path(folder))) as database:
            return [await Crowd(seed, **settings).curve(database, VOTES, EVERY) for seed in range(SERVERS)]


def plot(means: dict[str, list[float]], path: Path) -> None:
    style = Style(
        background="white",
        plot_background="white",
        colors=("#12726d", "#b4491f", "#5566b0", "#636a70"),
        font_family="sans-serif",
        guide_stroke_color="#ddd",
        major_guide_stroke_color="#ddd",
    )
    chart = pygal.Line(
        title=f"Simulated raters: points of approval over the fixed policy (mean of {SERVERS} servers)",
        x_title="Votes",
        x_labels=[str(count) for count in range(0, VOTES + 1, EVERY)],
        value_formatter="{:+.0f}".format,
        width=820,
        height=380,
        truncate_legend=-1,
        js=[],
        style=style,
    )
    for name, curve in means.items():
        chart.add(name, [100 * (point - curve[0]) for point in curve], stroke_style={"width": 2})
    chart.add("The fixed policy", [0] * len(chart.config.x_labels), show_dots=False, stroke_style={"width": 2})
    chart.render_to_file(str(path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path)
    path, means = parser.parse_args().plot, {}
    print(f"{'Simulated raters':24} {'Fixed':>6} {f'{VOTES} votes':>10} {'Gain ± s.e.':>14} {'Servers ahead':>14}")
    for name, settings in CROWDS.items():
        curves = asyncio.run(simulate(settings))
        means[name] = mean = [fmean(points) for points in zip(*curves, strict=True)]
        gains = [100 * (curve[-1] - curve[0]) for curve in curves]
        gain = f"{fmean(gains):+.1f} ± {stdev(gains) / SERVERS**0.5:.1f}"
        print(f"{name:24} {mean[0]:6.1%} {mean[-1]:10.1%} {gain:>14} {sum(g > 0 for g in gains):8} of {SERVERS}")
    if path:
        plot(means, path)


if __name__ == "__main__":
    main()
