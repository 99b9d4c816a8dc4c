"""A run in words, for the terminal and the page."""

from __future__ import annotations

from opgen.explain.advice import advice
from opgen.explain.cost import Cost
from opgen.i18n import _, joined
from opgen.targets.timings import USUAL_ERROR


def _of_cube(cost: Cost) -> dict[str, str]:
    counts, soc, tiling = cost.trace.counts, cost.chip.soc, cost.cube_tiling
    rooms = {"L1": soc.l1_bytes, "L0A": soc.l0ab_bytes, "L0B": soc.l0ab_bytes, "L0C": soc.l0c_bytes}
    used = (
        _("{0} {1:.4g} of {2} KiB", name, counts[f"{name.lower()}_bytes"] / 1024, room >> 10)
        for name, room in rooms.items()
    )
    rows: dict[str, str] = {_("Cube's buffers"): joined(", ", list(used))}
    if tiling:
        share, block = (" x ".join(str(tiling[f"{kind}{axis}"]) for axis in "MNK") for kind in ("singleCore", "base"))
        rows[_("Cube's tiles")] = _(
            "M x N x K of {0}, in blocks of {1}. That is a legal tiling, not the library's own", share, block
        )
    bound = max(cost.mac_bound_us, cost.memory_bound_us)
    rows[_("Cube")] = _(
        "the MAC bound is {0:.2f} µs; the modelled time is {1:.2f} times the larger of that and the memory bound",
        cost.mac_bound_us,
        cost.modelled_us / bound,
    )
    return rows


def _on_a_device(cost: Cost) -> str:
    if cost.band_us is None:
        return _("not known: no timing of {0} is published, so its constants are guesses", cost.chip.soc.name)
    start = _("the inputs in L2") if cost.warm else _("the inputs outside L2")
    return _(
        "modelled as {0:.1f} µs with the launch and {1}; usually within {2} times, and expect {3:.1f} to {4:.1f} µs",
        cost.load.total_us,
        start,
        USUAL_ERROR,
        *cost.band_us,
    )


def summary(cost: Cost) -> dict[str, str]:
    figures, chip = cost.as_json(), cost.chip
    elements, shares, tile = max(cost.elements, 1), figures["elements_by_core"], max(figures["tile_elements"], 1)
    moved = figures["gm_bytes_read"] + figures["gm_bytes_written"]
    cycles = figures["vector_cycles"]
    tiles = max(cost.share(core).copies for core in cost.trace.cores)
    gains = [_("{0} would give about {1:.1f} times", *pair) for pair in advice(cost)]
    return {
        _("Cores"): _(
            "{0} of {1}, with {2:,} to {3:,} elements each", len(shares), chip.cores, min(shares), max(shares)
        ),
        _("Tiles"): _("up to {0:,} for each core, of up to {1:,} elements", tiles, tile),
        "UB": _(
            "{0:,} of {1:,} bytes, in {2} buffers", figures["ub_bytes"], chip.soc.ub_total, len(figures["buffers"])
        ),
        "GM": _(
            "{0:,} bytes read and {1:,} written, {2:.2f} times the minimum",
            figures["gm_bytes_read"],
            figures["gm_bytes_written"],
            moved / max(cost.minimum_bytes, 1),
        ),
        _("Vector unit"): _(
            "{0:,.0f} cycles, or {1:.4f} an element, and {2:,.0f} more for bank conflicts",
            cycles,
            cycles / elements,
            figures["conflict_cycles"],
        ),
        _("Scalar accesses"): f"{figures['scalar_accesses']:,}",
        _("Modelled time"): _(
            "{0:.2f} µs, against a memory bound of {1:.2f} µs{2}; the launch adds {3:.1f} µs",
            cost.modelled_us,
            cost.memory_bound_us,
            _(" if L2 held nothing") if cost.modelled_us < cost.memory_bound_us else "",
            cost.load.launch_us,
        ),
        **(_of_cube(cost) if cost.uses_cube else {}),
        _("On a device"): _on_a_device(cost),
        _("Bound by"): cost.bound_by,
        _("To go faster"): joined("; ", gains) if gains else _("the model sees no change that would gain much"),
    }
