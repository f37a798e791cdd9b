"""One module for each file format. `READERS` in brinell.io.reading lists them."""
