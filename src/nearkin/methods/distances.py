"""The distances by name. Planning a run reads this module, so it imports nothing."""

DISTANCES = (
    "canberra",
    "minkowski",
    "euclidean",
    "gaussian",
    "inner_product",
    "cosine",
    "manhattan",
)

# The Gaussian kernel underflows, but orders rows as the Euclidean distance does.
SEARCHED_AS = {name: name for name in DISTANCES} | {"gaussian": "euclidean"}

# These go below zero, so they cannot weight a vote.
NEGATIVE = ("gaussian", "inner_product")
