"""Which files a layout has, and their text."""
