"""What each SoC has and allows. Lowering and the CPU model read the same tables."""
