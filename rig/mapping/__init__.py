"""What drives what on a character: the mapping, how it is matched, and how it is kept in a .blend and in a preset."""
