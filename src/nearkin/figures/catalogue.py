"""The table of figures. Planning a run reads this module, so it does not import matplotlib."""

from nearkin.figures.record import CLASSIFY, CLUSTER, KNN, REGRESS, FigureRecord, has_pictures
from nearkin.methods.scalers.steps import ranks_columns

_RECORDS = (
    FigureRecord(
        name="score_by_k",
        draw="tuning.score_by_k",
        reads=("tuning.csv", "choice.json"),
        tasks=KNN,
        job="tuning",
        section="tuning",
        caption="How the validation score changes with k, the number of neighbours that vote. The "
        "ring marks the choice.",
        is_trivial=lambda written: all(
            len(written[part]) == 1 for part in ("scalers", "distances", "k", "weights")
        ),
    ),
    FigureRecord(
        name="scaler_by_distance",
        draw="tuning.scaler_by_distance",
        reads=("tuning.csv", "choice.json"),
        tasks=KNN,
        job="tuning",
        section="tuning",
        caption="The best validation score of each scaler and distance, over every k and "
        "weighting. Darker is better, and the frame marks the choice.",
        is_trivial=lambda written: len(written["scalers"]) == len(written["distances"]) == 1,
    ),
    FigureRecord(
        name="error_by_k",
        draw="tuning.error_by_k",
        reads=("tuning.csv", "choice.json"),
        tasks=KNN,
        job="training_error",
        section="tuning",
        caption="The error on the training rows, where each row is its own nearest neighbour, and "
        "on the rows held out for validation. A wide gap means that the model fits noise.",
        applies=lambda config, data: config.training_error,
    ),
    FigureRecord(
        name="feature_weights",
        draw="tuning.feature_weights",
        reads=("feature_weights.csv",),
        tasks=KNN,
        job="weights",
        section="tuning",
        caption="The weights that a scaler learnt for the heaviest columns, as the mean and the "
        "standard deviation over the validation splits. A column near zero barely affects that "
        "scaler's distances.",
        applies=lambda config, data: (
            "nca" not in config.scalers and any(map(ranks_columns, config.scalers))
        ),
    ),
    FigureRecord(
        name="importance",
        draw="decisions.importance",
        reads=("importance.csv", "summary.json"),
        tasks=KNN,
        job="importance",
        section="importance",
        caption="How much the chosen model needs each column, measured on held-out rows. Columns "
        "that say the same can stand in for each other, and then each seems to matter less.",
        applies=lambda config, data: data.has_few_columns,
    ),
    FigureRecord(
        name="calibration",
        draw="decisions.calibration",
        reads=("calibration.csv", "summary.json"),
        tasks=CLASSIFY,
        job="classes",
        section="shares",
        caption="Held-out rows, grouped by their vote share. Where the dots follow the dotted "
        "line, a share can be read as a chance. A larger dot has more rows.",
    ),
    FigureRecord(
        name="confusion",
        draw="classes.confusion",
        reads=("confusion.csv", "summary.json"),
        tasks=CLASSIFY,
        job="classes",
        section="scores",
        caption="The rows that the model had not seen, by their actual and their predicted class. "
        "Right answers lie on the diagonal.",
    ),
    FigureRecord(
        name="curves",
        draw="classes.curves",
        reads=("curves.csv", "summary.json"),
        tasks=CLASSIFY,
        job="classes",
        section="scores",
        caption="What happens as fewer votes are needed to name a class: more of its rows are "
        "found, and more false alarms are raised. A curve near the top is better, and the dotted "
        "line is guessing.",
    ),
    FigureRecord(
        name="predicted_against_actual",
        draw="regression.predicted_against_actual",
        reads=("predictions.csv", "summary.json"),
        tasks=REGRESS,
        job="residuals",
        section="misses",
        caption="Each point is a row that the model had not seen. k-NN averages neighbours, so it "
        "pulls extreme values towards the middle.",
        shows_rows=True,
    ),
    FigureRecord(
        name="residuals",
        draw="regression.residuals",
        reads=("predictions.csv", "summary.json"),
        tasks=REGRESS,
        job="residuals",
        section="misses",
        caption="The error of each prediction, and how common each size of error is. A slope "
        "shows where the model runs high or low, and a funnel where it is less sure.",
        shows_rows=True,
    ),
    FigureRecord(
        name="regions",
        draw="regions.regions",
        reads=("dataset", "regions.npz", "choice.json"),
        tasks=KNN,
        job="regions",
        section="scores",
        caption="The rows, over the answer that the saved model gives at each point of the plane.",
        applies=lambda config, data: len(data.numeric) == 2 and not (data.levels or data.is_sparse),
        shows_rows=True,
    ),
    FigureRecord(
        name="samples",
        draw="pictures.samples",
        reads=("dataset", "interpolation"),
        tasks=CLASSIFY,
        job="images",
        section="data",
        caption="One picture of each class.",
        applies=has_pictures,
        shows_rows=True,
    ),
    FigureRecord(
        name="mistakes",
        draw="pictures.mistakes",
        reads=("dataset", "summary.json"),
        tasks=CLASSIFY,
        job="images",
        section="examples",
        caption="Pictures that were misread (left), each beside its nearest training pictures and "
        "their classes.",
        applies=has_pictures,
        shows_rows=True,
    ),
    FigureRecord(
        name="centroids",
        draw="clusters.centroids",
        reads=("profiles.csv", "summary.json", "dataset", "interpolation"),
        tasks=CLUSTER,
        job="centroids",
        section="clusters",
        caption="The mean of the pictures in each cluster.",
        shows_averages=True,
        applies=has_pictures,
    ),
    FigureRecord(
        name="profiles",
        draw="clusters.what_sets_apart",
        reads=("traits.csv", "top_words.csv", "summary.json"),
        tasks=CLUSTER,
        job="clusters",
        section="traits",
        caption="The ways in which the groups differ most from all the rows.",
        shows_averages=True,
    ),
    FigureRecord(
        name="projection",
        draw="clusters.projection",
        reads=("projection.csv", "summary.json"),
        tasks=CLUSTER,
        job="clusters",
        section="clusters",
        caption="Each mark is a row.",
        shows_rows=True,
    ),
    FigureRecord(
        name="elbow",
        draw="elbow.elbow",
        reads=("elbow.csv", "kmeans/choice.json"),
        tasks=CLUSTER,
        job="elbow",
        section="k",
        caption="The cost at each number of clusters. A bend where it stops falling fast suggests "
        "a natural number, but the cost falls for any data, so it does not decide the choice.",
    ),
    FigureRecord(
        name="criteria",
        draw="elbow.criteria",
        reads=("elbow.csv", "kmeans/choice.json"),
        tasks=CLUSTER,
        job="elbow",
        section="k",
        caption="The evidence for each number of clusters. A bar above the dotted line means "
        "that the rows thin out between all neighbours. The classic criteria are for comparison.",
        applies=lambda config, data: len(config.k) > 1,
    ),
    FigureRecord(
        name="silhouettes",
        draw="cluster_fit.silhouettes",
        reads=("silhouettes.csv", "kmeans/choice.json"),
        tasks=CLUSTER,
        job="fit",
        section="fit",
        caption="How much nearer each row is to its own cluster than to the next. A band that is "
        "long and blunt is a cluster that stands well apart.",
    ),
    FigureRecord(
        name="restarts",
        draw="cluster_fit.restarts",
        reads=("restarts.csv", "elbow.csv", "convergence.csv", "kmeans/choice.json"),
        tasks=CLUSTER,
        job="fit",
        section="fit",
        caption="First, how far each restart ended above the clustering that was kept: a wide "
        "spread means that a single run could not be trusted. Then the cost of the best restart, "
        "step by step.",
    ),
    FigureRecord(
        name="variants",
        draw="variants.variants",
        reads=("variants.json", "summary.json"),
        tasks=KNN + CLUSTER,
        job="variants",
        section="variants",
        caption="The study repeated for each value of a setting.",
        applies=lambda config, data: bool(config.vary),
    ),
)
FIGURES = {record.name: record for record in _RECORDS}
FIGURE_JOBS = {
    record.job: [other for other in _RECORDS if other.job == record.job] for record in _RECORDS
}
