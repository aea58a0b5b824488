"""The claims and the settings as HTML tables, which wrap on a phone as a chart's labels cannot."""

import math
from collections.abc import Sequence
from html import escape

from demn.experiments.findings import Finding, Table
from demn.experiments.paper import BASELINES, SETTINGS
from webapp.about import wording
from webapp.about.wording import points

_SIGNS = {"holds": "✓", "within noise": "≈", "reversed": "✗"}


def claims(table: Table, *, ours: bool) -> str:
    """The paper's claims, or our own questions. Both are drawn on one scale."""
    ends = [end for f in table.findings for end in (f.gap.low, f.gap.high, f.claim.gap or 0)]
    scale = (math.floor(100 * min(0, *ends) - 0.1), math.ceil(100 * max(0, *ends) + 0.1))
    rows = "".join(_claim(f, scale) for f in table.findings if f.claim.ours == ours)
    step = 2 * math.ceil((scale[1] - scale[0]) / 14)
    ticks = "".join(
        f'<span style="left:{_place(tick / 100, scale)}">{f"{tick:+}" if tick else 0}</span>'
        for tick in range(scale[0] + 1, scale[1])
        if tick % step == 0
    ).replace(">-", ">−")
    return (
        '<table class="demn-claims"><thead><tr>'
        f'<th scope="col">{"Our own question" if ours else "The paper’s claim"}</th>'
        '<th scope="col" class="verdict">Verdict</th>'
        f'<th scope="col" class="plot">Gap in points<div class="ticks">{ticks}</div></th>'
        '<th scope="col" class="figures">Ours · paper</th>'
        f"</tr></thead><tbody>{rows}</tbody></table>"
    )


def _claim(finding: Finding, scale: tuple[int, int]) -> str:
    claim, gap = finding.claim, finding.gap
    interval = f"{points(gap.low, '+')} to {points(gap.high, '+')}"
    marks = (
        f'<i class="zero" style="left:{_place(0, scale)}"></i>'
        f'<i class="range" style="left:{_place(gap.low, scale)};'
        f'right:calc(100% - {_place(gap.high, scale)})"></i>'
        f'<i class="ours" style="left:{_place(gap.value, scale)}"></i>'
    )
    if claim.gap:
        marks += f'<i class="paper" style="left:{_place(claim.gap, scale)}"></i>'
    sides = f"{SETTINGS[claim.better].title} vs {SETTINGS[claim.worse].title}"
    return (
        f'<tr data-better="{claim.better}" data-worse="{claim.worse}">'
        f'<th scope="row">{escape(claim.text)}<small>{escape(sides)}</small></th>'
        f'<td class="verdict"><span class="{finding.verdict.split()[-1]}">'
        f"{_SIGNS[finding.verdict]} {finding.verdict.capitalize()}</span></td>"
        f'<td class="plot"><div role="img" aria-label="95% interval {interval}" '
        f'title="95% interval {interval}; p = {gap.p:.2g}, or {finding.adjusted:.2g} corrected">'
        f"{marks}</div><small>{escape(wording.remark(finding))}</small></td>"
        f'<td class="figures"><b>{points(gap.value, "+")}</b> · '
        f"{points(claim.gap, '+') if claim.gap else 'none'}</td></tr>"
    )


def _place(share: float, scale: tuple[int, int]) -> str:
    return f"{(100 * share - scale[0]) / (scale[1] - scale[0]):.2%}"


def legend(entries: Sequence[tuple[str, str]]) -> str:
    """For each entry, the class of a mark and what it means."""
    keys = "".join(f'<span><i class="{mark}"></i>{text}</span>' for mark, text in entries)
    return f'<p class="demn-legend">{keys}</p>'


def settings(table: Table) -> str:
    """Markdown, for the page and the docs."""
    lines = ["| Setting | Mean (95% interval) | Runs | Paper |", "|---|---|---|---|"]
    for name, row in table.rows.items():
        setting = SETTINGS[name]
        interval = f" ({'–'.join(map(points, row.interval))})" if row.interval else ""
        each = ", ".join(map(points, row.accuracies))
        paper = f"{points(setting.paper)}{' †' * setting.derived}" if setting.paper else ""
        lines.append(f"| {setting.title} | {points(row.mean)}{interval} | {each} | {paper} |")
    lines += [f"| {system} | | | {points(figure)} |" for system, figure in BASELINES.items()]
    note = "Test accuracy in percent. † Worked out from a drop that the paper's text gives."
    return "\n".join([*lines, "", note])
