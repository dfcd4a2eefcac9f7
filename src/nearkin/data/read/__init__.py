"""From a file, a frame or a generator to a `Table`.

`sources` picks a reader, and each reader returns a `Table`. `layout` and `grid` find the table
among a sheet's or a file's cells. `align` matches further files to the first.
"""
