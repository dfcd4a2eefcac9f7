"""Weights and scores by name. Planning a run reads this module, so it imports nothing."""

WEIGHTS = ("uniform", "inverse", "inverse_square", "balanced", "softmax")

RANKING_SCORES = ("roc_auc", "average_precision")  # these read the vote shares
SCORES = {
    "classify": ("f1", "accuracy", "error", "balanced_accuracy", *RANKING_SCORES),
    "regress": ("r2", "rmse", "mae"),
}
LOWER_IS_BETTER = ("error", "rmse", "mae")
ERROR_SCORE = {"classify": "error", "regress": "rmse"}

SCORE_TITLES = {
    "f1": "F1",
    "accuracy": "accuracy",
    "error": "error rate",
    "balanced_accuracy": "balanced accuracy",
    "roc_auc": "ROC AUC",
    "average_precision": "average precision",
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "MAE",
}
