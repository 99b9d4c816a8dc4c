"""Cases that somebody named: in flags, in a file of cases, or in the operator's own examples and tests."""
