"""The arithmetic inside a stage, for one SoC and dtype column.

expand (library functions) -> machine (types that the vector unit has) -> schedule (order, tensors, barriers). It ends
in the typed instructions of program.py. bodies.py chooses among the ways to do that, and scratch.py gives the tensors
of all stages their buffers.
"""
