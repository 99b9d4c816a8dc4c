"""Operations along an axis: `take` and `put` at indices, `scan`, and `rank` for the order of a sort.

Each node has its tensors first, an index before the others, and then its axis and its other integers.
"""
