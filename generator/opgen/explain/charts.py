"""The page's charts, as SVG. Their text stays text, so the browser's fonts show it in any language."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable, Iterator
from itertools import accumulate

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from opgen.explain.cost import Cost
from opgen.explain.run import Errors
from opgen.explain.trace import UNITS
from opgen.i18n import Text, _

Say = Callable[[str], str]
_SHADES = {  # two for each unit, one for each buffer of a queue
    "copy in": ("#2b6cb0", "#90c2f0"),
    "compute": ("#2f855a", "#9adbb4"),
    "copy out": ("#805ad5", "#cdb8f7"),
    "scalar": ("#718096", "#718096"),
    "L1 to L0": ("#b7791f", "#f6d28b"),
    "cube": ("#c53030", "#c53030"),
    "cube's copy out": ("#b83280", "#b83280"),
}
_ROLES = {"in": "copy in", "scratch": "compute", "out": "copy out"}
_TAIL, _GREY = "#ed8936", "#e2e8f0"
_MOST_TILES = 1500  # drawn one by one
_STYLE = {
    "svg.fonttype": "none",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,
}


def svg(draw: Callable[[Axes], None], height: float, width: float = 11) -> str:
    text = io.StringIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # its own font is used only to measure
        figure = Figure((width, height), layout="constrained")
        draw(figure.subplots())
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return text.getvalue()[text.getvalue().index("<svg") :]


def _legend(axes: Axes, entries: dict[str, str]) -> None:
    handles = [Patch(color=colour, label=label) for label, colour in entries.items()]
    axes.legend(handles=handles, loc="lower right", bbox_to_anchor=(1, 1), ncols=len(handles), frameon=False)


def cut(axes: Axes, cost: Cost, say: Say) -> None:
    size, shares = cost.main[0].element_size, [cost.share(core) for core in cost.trace.cores]
    merged = sum(share.copies for share in shares) > _MOST_TILES
    for row, share in enumerate(shares):
        at, bars, colours = 0.0, [], []
        for run in share.runs:
            for count in [run.tiles] if merged else [1] * run.tiles:
                bars.append((at, count * run.bytes / size))
                colours.append(
                    _TAIL if run.bytes < cost.tile_bytes else _SHADES["copy in"][len(bars) % 2 * (not merged)]
                )
                at += bars[-1][1]
        axes.broken_barh([*bars, (at, share.bytes / size - at)], (row - 0.4, 0.8), facecolors=[*colours, _GREY])
    if merged and shares[0].copies <= _MOST_TILES / 10:
        ends = accumulate(run.bytes / size for run in shares[0].runs for _tile in range(run.tiles))
        axes.vlines(list(ends), -0.5, len(shares), colors="white", linewidth=0.6)
    _legend(axes, {say("full tiles"): _SHADES["copy in"][0], say("tail"): _TAIL})
    axes.set(xlabel=say(_("elements of {0} that each core handles, in order", cost.main[0].name)), ylabel=say("core"))
    axes.set(ylim=(len(shares) - 0.5, -0.5), xlim=(0, None))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def ub_map(axes: Axes, cost: Cost, say: Say) -> None:
    total, rows = cost.chip.soc.ub_total / 1024, dict[str, list[tuple[float, float]]]()
    roles = {cost.buffer_name(buffer): buffer.role for buffer in cost.trace.buffers}
    for buffer in cost.trace.buffers:
        rows.setdefault(cost.buffer_name(buffer), []).append((buffer.start / 1024, (buffer.end - buffer.start) / 1024))
    for row, (name, bars) in enumerate(rows.items()):
        axes.broken_barh([(0, total)], (row - 0.4, 0.8), facecolors=_GREY)
        axes.broken_barh(bars, (row - 0.4, 0.8), facecolors=list(_SHADES[_ROLES[roles[name]]]))
    axes.set_yticks(range(len(rows)), [f"{name}, {len(bars)} × {bars[0][1]:.4g} KiB" for name, bars in rows.items()])
    axes.set(xlabel=say("address in the UB, KiB"), xlim=(0, total), ylim=(max(len(rows), 1) - 0.5, -0.5))


def _first_tiles(cost: Cost) -> Iterator[float]:
    """The ends of the copies out, so that the timeline can stop where tiles are still wide enough to see."""
    return (event.end for event in cost.trace.events if UNITS[event.unit] == "copy out")


def _units(cost: Cost) -> list[str]:
    """Those that any core uses, and always the three of a vector kernel."""
    used = {unit for core in cost.trace.cores for unit, busy in zip(UNITS, core.busy, strict=True) if busy}
    return [unit for unit in _SHADES if unit in used or (unit in _ROLES.values() and not cost.uses_cube)]


def timeline(axes: Axes, cost: Cost, say: Say) -> None:
    shown = _units(cost)
    for row, unit in enumerate(shown):
        events = [event for event in cost.trace.events if UNITS[event.unit] == unit]
        bars = [(event.start / cost.chip.mhz, (event.end - event.start) / cost.chip.mhz) for event in events]
        axes.broken_barh(bars, (row - 0.35, 0.7), facecolors=[_SHADES[unit][event.slot % 2] for event in events])
    ends = list(_first_tiles(cost))
    _legend(axes, {say("a queue's first buffer"): "#4a5568", say("its second"): "#cbd5e0"})
    axes.set_yticks(range(len(shown)), [say(unit) for unit in shown])
    axes.set(xlabel=say("modelled time on core 0, µs"), ylim=(len(shown) - 0.5, -0.5))
    axes.set_xlim(0, ends[11] / cost.chip.mhz if len(ends) > 12 else None)


def error(axes: Axes, errors: Errors, say: Say) -> None:
    axes.plot(errors.middles, errors.largest, ".", color=_TAIL, label=say("largest"))
    axes.plot(errors.middles, errors.mean, color=_SHADES["copy in"][0], label=say("mean"))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False)
    axes.set(xlabel=errors.against, ylabel=say(_("error of {0}, {1}", errors.output, errors.unit)), ylim=(0, None))


def bounds(axes: Axes, cost: Cost, say: Say) -> None:
    bars = {
        _("memory bound"): cost.memory_bound_us,
        **({_("MAC bound"): cost.mac_bound_us} if cost.uses_cube else {}),
        _("modelled time"): cost.modelled_us,
        _("GM traffic of all cores"): cost.load.traffic_us,
        _("slowest core"): cost.load.core_us,
    }
    colours = [_TAIL if name == "modelled time" else "#a0aec0" for name in bars]
    bars |= {_("its {0}", Text(unit)): cost.busy_us[unit] for unit in _units(cost)}
    colours += [_SHADES[unit][0] for unit in _units(cost)]
    drawn = axes.barh(range(len(bars)), list(bars.values()), color=colours, tick_label=[say(name) for name in bars])
    axes.bar_label(drawn, fmt="%.2f", padding=3)
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.set_xlabel(say("modelled time, µs"))
