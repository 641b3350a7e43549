"""Do votes improve the choice of emotion? A simulation. `--plot FILE.svg` also draws the curves."""

import argparse
import asyncio
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from typing import Any

import pygal
from pygal.style import Style

from db.opening import open_database
from tests.support.raters import Crowd

SERVERS, VOTES, EVERY = 12, 300, 50
CROWDS: dict[str, dict[str, Any]] = {
    "A taste of their own": {},
    "The same, with a troll": {"trolling": 0.3},
    "The policy's own taste": {"agrees": True},
}


async def simulate(settings: dict[str, Any]) -> list[list[float]]:
    with TemporaryDirectory() as folder:
        async with open_database(Path(folder, "mien.db")) as database:
            return [await Crowd(seed, **settings).curve(database, VOTES, EVERY) for seed in range(SERVERS)]


def plot(means: dict[str, list[float]], path: Path) -> None:
    colours = ("#12726d", "#b4491f", "#5566b0", "#8a9096", "#8a9096")
    chart = pygal.Line(
        title=f"Simulated raters: approval as votes come in (mean of {SERVERS} servers)",
        x_title="Votes",
        x_labels=[str(count) for count in range(0, VOTES + 1, EVERY)],
        value_formatter="{:.0%}".format,
        width=760,
        height=380,
        truncate_legend=-1,
        js=[],
        style=Style(background="white", plot_background="white", colors=colours, font_family="sans-serif"),
    )
    for name, curve in means.items():
        chart.add(name, curve)
    own, _, policys = means.values()
    for name, fixed in (("Own taste, fixed policy", own[0]), ("Policy's taste, fixed policy", policys[0])):
        chart.add(name, [fixed] * len(own), show_dots=False, stroke_style={"dasharray": "5, 5"})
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
