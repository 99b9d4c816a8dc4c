"""From a typed formula to vector calls for one SoC and dtype column.

expand (library functions) -> machine (types that the vector unit has) -> schedule (order, buffers, barriers).
"""
