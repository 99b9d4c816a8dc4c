"""C++ as text: its tokens, CANN's names, and the outline of a file."""
