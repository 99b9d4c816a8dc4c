"""A run in words, for the terminal and the page."""

from __future__ import annotations

from opgen.explain.cost import Cost
from opgen.i18n import _


def summary(cost: Cost) -> dict[str, str]:
    figures, chip = cost.as_json(), cost.chip
    elements, shares, tile = max(cost.elements, 1), figures["elements_by_core"], max(figures["tile_elements"], 1)
    moved = figures["gm_bytes_read"] + figures["gm_bytes_written"]
    cycles = figures["vector_cycles"]
    tiles = max(cost.share(core).copies for core in cost.trace.cores)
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
            "{0:.2f} µs, against a memory bound of {1:.2f} µs; the launch adds {2:.1f} µs",
            cost.modelled_us,
            cost.memory_bound_us,
            cost.launch_us,
        ),
        _("Bound by"): cost.bound_by,
    }
