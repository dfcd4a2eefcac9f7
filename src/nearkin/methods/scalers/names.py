"""The scaler steps by name. Planning a run reads this module, so it imports nothing."""

CENTRING = ("min_max", "standard")  # these would fill a sparse matrix
SUPERVISED = ("correlation", "relief")  # these need a target
UNLEARNT = ("none", "normalize")
STEPS = ("none", *CENTRING, "normalize", "tfidf", *SUPERVISED)


def steps_of(scaler: str) -> list[str]:
    return scaler.split("+")


def learns_weights(scaler: str) -> bool:
    return any(step in SUPERVISED for step in steps_of(scaler))
