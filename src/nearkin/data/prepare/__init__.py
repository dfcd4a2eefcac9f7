"""From a `Table` to a `Dataset`. `study` and `new_rows` are the entry points.

`kinds` judges what a column holds, `roles` what the study does with it, and `targets` which rows
it keeps. `encode`, `levels`, `words` and `keys` make the arrays.
"""
