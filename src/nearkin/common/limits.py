"""Sizes past which a study is refused. Each is well above real use; config/README.md lists them."""

LARGEST_K = 4096
LARGEST_CLUSTER_K = 1000
SETTINGS_IN_GRID = 100_000
VARIANTS = 100
REPEATS = 1000
SHARDS = 1000
REFITS = 5000  # splits that each fit their own scaler, as in leave-one-out
ONE_HOT_COLUMNS = 5000
