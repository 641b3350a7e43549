"""Approval over time, as SVG that takes its colours from the page's style sheet."""

import math
from xml.etree.ElementTree import Element

import pygal
from markupsafe import Markup
from pygal.etree import etree
from pygal.style import Style

from mien.review.summary import Group
from mien.review.text import counted
from mien.review.view import View

etree.to_etree()  # Otherwise pygal changes to lxml, whose nodes differ, wherever that happens to be installed.


def timeline(periods: list[Group], view: View, width: int, height: int) -> Markup:
    """Draw each period's approval and interval, as a link to its replies. No user's text goes in."""
    step = math.ceil(len(periods) / (width // 90))
    chart = pygal.Line(
        width=width,
        height=height,
        margin=10,
        margin_right=28,
        range=(0, 1),
        y_labels=[0, 0.25, 0.5, 0.75, 1],
        value_formatter="{:.0%}".format,
        x_labels=[period.name for period in periods],
        x_labels_major_every=step,
        show_minor_x_labels=False,
        truncate_label=-1,
        show_legend=False,
        dots_size=4.5,
        style=Style(label_font_size=12, major_label_font_size=12),
        disable_xml_declaration=True,
        css=[],
        js=[],
    )
    chart.add("Approval", [_point(period, view) if period.approval.votes else None for period in periods])
    chart.add_xml_filter(_for_the_page)
    return Markup(chart.render())


def _point(period: Group, view: View) -> dict[str, object]:
    approval = period.approval
    low, high = approval.interval
    return {
        "value": approval.share,
        "ci": {"low": low, "high": high},
        "label": f"{period.name}: {approval.percent} of {counted(approval.votes, 'vote')} ({approval.range})",
        "xlink": {"href": view.link("/replies", **period.filters), "target": "_self"},
    }


def _for_the_page(svg: Element) -> Element:
    """Drop pygal's own script and tooltip, and let the browser show each point's label."""
    for node in list(svg.iter()):
        for child in list(node):
            if child.tag in ("defs", "title") or "tooltip-overlay" in child.get("class", ""):
                node.remove(child)
    for label in svg.iterfind(".//desc[@class='label']"):
        label.tag = "title"
    return svg
