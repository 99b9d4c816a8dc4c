"""`opgen check`: the repositories' review gates, and a syntax check against a toolkit's real headers."""
