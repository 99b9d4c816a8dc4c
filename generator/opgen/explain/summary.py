"""A run in words, for the terminal and the page."""

from __future__ import annotations

from opgen.explain.cost import Cost


def summary(cost: Cost) -> dict[str, str]:
    figures, chip = cost.as_json(), cost.chip
    elements, shares, tile = max(cost.elements, 1), figures["elements_by_core"], max(figures["tile_elements"], 1)
    moved = figures["gm_bytes_read"] + figures["gm_bytes_written"]
    cycles = figures["vector_cycles"]
    tiles = max(cost.share(core).copies for core in cost.trace.cores)
    return {
        "Cores": f"{len(shares)} of {chip.cores}, with {min(shares):,} to {max(shares):,} elements each",
        "Tiles": f"up to {tiles:,} for each core, of up to {tile:,} elements",
        "UB": f"{figures['ub_bytes']:,} of {chip.soc.ub_total:,} bytes, in {len(figures['buffers'])} buffers",
        "GM": f"{figures['gm_bytes_read']:,} bytes read and {figures['gm_bytes_written']:,} written, "
        f"{moved / max(cost.minimum_bytes, 1):.2f} times the minimum",
        "Vector unit": f"{cycles:,.0f} cycles, or {cycles / elements:.4f} an element, "
        f"and {figures['conflict_cycles']:,.0f} more for bank conflicts",
        "Scalar accesses": f"{figures['scalar_accesses']:,}",
        "Modelled time": f"{cost.modelled_us:.2f} µs, against a memory bound of {cost.memory_bound_us:.2f} µs; "
        f"the launch adds {cost.launch_us:.1f} µs",
        "Bound by": cost.bound_by,
    }
