"""Operations along an axis. Each family has a folder here, and is named in table.py.

A folder holds the rows, the signatures (functions.formula), the type and shape rules (typing.py), and the values on
Python lists (lists.py) and on NumPy arrays (arrays.py). The last is loaded only where NumPy is needed.
"""
