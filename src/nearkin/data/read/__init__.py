"""From a file, a frame or a generator to a `Table`.

`sources` unpacks a file, asks `formats` what it is, and calls that format's reader. `layout`,
`headings` and `grid` find the table among the cells of a sheet or a text file. `typed` serves the
formats that declare their types, and frames. `markers` tells each column how its cells are
written, and `align` matches further files to the first.
"""
