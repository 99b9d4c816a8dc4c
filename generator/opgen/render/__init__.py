"""Which files a layout has, their text, and writing them safely."""
