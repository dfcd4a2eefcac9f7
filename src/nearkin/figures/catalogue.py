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
        caption="The validation score against k. Each panel varies one part of the setting and "
        "keeps the rest as chosen. The ring marks the choice. Bars reach one standard deviation "
        "over the repeats or folds, so lines within each other's bars are hard to tell apart.",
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
    ),
    FigureRecord(
        name="error_by_k",
        draw="tuning.error_by_k",
        reads=("tuning.csv", "choice.json"),
        tasks=KNN,
        job="training_error",
        section="tuning",
        caption="The error on the training rows, where each row is its own nearest neighbour, and "
        "on the rows held out for validation. Bars reach one standard deviation over the repeats "
        "or folds. A wide gap means that the model fits noise.",
        applies=lambda config, data: config.training_error,
    ),
    FigureRecord(
        name="feature_weights",
        draw="tuning.feature_weights",
        reads=("feature_weights.csv",),
        tasks=KNN,
        job="weights",
        section="tuning",
        caption="The weights that the scaler learnt for the heaviest columns, as the mean and the "
        "standard deviation over the validation splits. A column near zero barely affects the "
        "distance.",
        applies=lambda config, data: any(map(ranks_columns, config.scalers)),
    ),
    FigureRecord(
        name="confusion",
        draw="classes.confusion",
        reads=("confusion.csv", "summary.json"),
        tasks=CLASSIFY,
        job="classes",
        section="scores",
        caption="Held-out rows by their actual and their predicted class. Right answers lie on the "
        "diagonal. With repeats, counts are the mean of one repeat.",
    ),
    FigureRecord(
        name="curves",
        draw="classes.curves",
        reads=("curves.csv", "summary.json"),
        tasks=CLASSIFY,
        job="classes",
        section="scores",
        caption="What happens as the vote share needed to name a class is lowered. A curve near "
        "the top is better, and the dotted line is chance. With more than two classes, each of the "
        "hardest eight is set against the rest, and the areas are means over all classes.",
    ),
    FigureRecord(
        name="predicted_against_actual",
        draw="regression.predicted_against_actual",
        reads=("predictions.csv", "summary.json"),
        tasks=REGRESS,
        job="residuals",
        section="scores",
        caption="Each held-out row's prediction against its actual value. k-NN averages "
        "neighbours, so it pulls extreme values towards the middle.",
    ),
    FigureRecord(
        name="residuals",
        draw="regression.residuals",
        reads=("predictions.csv", "summary.json"),
        tasks=REGRESS,
        job="residuals",
        section="scores",
        caption="The errors of the held-out predictions, and their distribution. A trend or a "
        "funnel shows where the model is biased or less sure.",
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
    ),
    FigureRecord(
        name="samples",
        draw="pictures.samples",
        reads=("dataset", "interpolation"),
        tasks=CLASSIFY,
        job="images",
        section="data",
        caption="One picture of each class. The interpolation changes only the drawing: distances "
        "use the pixels as they are.",
        applies=has_pictures,
    ),
    FigureRecord(
        name="mistakes",
        draw="pictures.mistakes",
        reads=("dataset", "summary.json"),
        tasks=CLASSIFY,
        job="images",
        section="scores",
        caption="Held-out pictures that were misread (top), each above its nearest training "
        "pictures and their classes.",
        applies=has_pictures,
    ),
    FigureRecord(
        name="centroids",
        draw="clusters.centroids",
        reads=("profiles.csv", "summary.json", "dataset", "interpolation"),
        tasks=CLUSTER,
        job="centroids",
        section="clusters",
        caption="The mean of the pictures in each cluster.",
        applies=has_pictures,
    ),
    FigureRecord(
        name="profiles",
        draw="clusters.what_sets_apart",
        reads=("profiles.csv", "top_words.csv", "summary.json"),
        tasks=CLUSTER,
        job="clusters",
        section="clusters",
        caption="What sets each cluster apart: the columns in which its mean is farthest from that "
        "of all rows or, for text, its most telling words.",
    ),
    FigureRecord(
        name="projection",
        draw="clusters.projection",
        reads=("projection.csv", "summary.json"),
        tasks=CLUSTER,
        job="clusters",
        section="clusters",
        caption="The rows, marked by cluster. With more than two columns they are projected on the "
        "plane of most variance, where clusters may overlap that are apart in the data.",
    ),
    FigureRecord(
        name="elbow",
        draw="elbow.elbow",
        reads=("elbow.csv", "kmeans/choice.json"),
        tasks=CLUSTER,
        job="elbow",
        section="k",
        caption="The cost at each number of clusters. A bend where it stops falling fast suggests "
        "a natural number. On log axes, data without clusters gives a nearly straight line, and "
        "the knee is where the line flattens most.",
    ),
    FigureRecord(
        name="criteria",
        draw="elbow.criteria",
        reads=("elbow.csv", "kmeans/choice.json"),
        tasks=CLUSTER,
        job="elbow",
        section="k",
        caption="The evidence for each number of clusters. The valleys between neighbouring "
        "clusters decide the choice; the three classic criteria are shown beside them.",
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
        "long and blunt is a cluster that stands well apart. Large data is sampled from every "
        "cluster.",
    ),
    FigureRecord(
        name="restarts",
        draw="cluster_fit.restarts",
        reads=("restarts.csv", "elbow.csv", "convergence.csv", "kmeans/choice.json"),
        tasks=CLUSTER,
        job="fit",
        section="fit",
        caption="Left: how far each restart ended above the clustering that was kept. A wide "
        "spread means that a single run could not be trusted. Right: the cost of the best restart, "
        "step by step.",
    ),
    FigureRecord(
        name="variants",
        draw="variants.variants",
        reads=("variants.json",),
        tasks=KNN + CLUSTER,
        job="variants",
        section="variants",
        caption="The study repeated for each value of a setting. For k-NN, lines give each "
        "distance's best validation score with one standard deviation, and stars the test score "
        "with its interval. For clusters, bars give the cost.",
        applies=lambda config, data: bool(config.vary),
    ),
)
FIGURES = {record.name: record for record in _RECORDS}
FIGURE_JOBS = {
    record.job: [other for other in _RECORDS if other.job == record.job] for record in _RECORDS
}
