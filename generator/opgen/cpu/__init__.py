"""Builds and runs any operator folder on the CPU model. It sees only C++ files and the SoC tables."""
