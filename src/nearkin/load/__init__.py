"""From a user’s file, or a generator, to a `Dataset`.

`study` and `new_rows` are the entry points. They take three steps:

1. Read. `sources` picks a reader (`delimited`, `formats`, `arrays`, `libsvm`, `generators`), and
   each returns a `Table`. `layout` and `grid` find the table among a sheet's or a file's cells.
2. Interpret. `kinds` judges what a column holds, `roles` what the study does with it, and
   `targets` which rows it keeps. `align` matches further files to the first.
3. Encode. `encode`, `levels`, `words`, `keys` and `matrices` make the arrays.
"""
