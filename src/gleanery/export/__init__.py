"""How do the searchable pages leave for other programs? See `formats`."""
