# The saved model, and what is done with it.


rule fit_model:
    """Refit the chosen setting on all labelled rows."""
    input:
        settings("fit_model", stage.FitSettings),
        files(*DATASET, "choice.json", "misses.npz"),
    output:
        f"{KNN}/model.npz",
    log:
        f"{KNN}/logs/fit_model.log",
    conda:
        ENVIRONMENT
    resources:
        **memory_and_time(needs.for_the_rows),
    shell:
        script("fit_model")


rule save_centroids:
    """Save the chosen clustering as a model."""
    input:
        settings("save_centroids"),
        files(*DATASET, "scaler.npz", "kmeans/centroids.npz", "kmeans/choice.json"),
    output:
        f"{CLUSTER}/model.npz",
    log:
        f"{CLUSTER}/logs/save_centroids.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        script("save_centroids")


rule predict_rows:
    """Apply the model to a file of new rows."""
    input:
        settings("predict_rows", stage.PredictSettings),
        files("model.npz"),
        lambda wildcards: PLAN.built_data(PLAN[wildcards.study], wildcards.stem),
    output:
        f"{ANY_STUDY}/predicted/{{stem}}.csv",
    log:
        f"{ANY_STUDY}/logs/predict_rows.{{stem}}.log",
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        **memory_and_time(needs.for_the_rows),
    shell:
        script("predict_rows")


rule find_suspects:
    """List the rows whose neighbours most disagree with their label."""
    input:
        settings("find_suspects", stage.SuspectSettings),
        files("model.npz"),
    output:
        f"{KNN}/suspects.csv",
    log:
        f"{KNN}/logs/find_suspects.log",
    conda:
        ENVIRONMENT
    threads: need(needs.for_scoring, "threads")
    resources:
        **memory_and_time(needs.for_scoring),
    shell:
        script("find_suspects")


rule map_regions:
    """Predict a grid over the plane of two features."""
    input:
        settings("map_regions"),
        files("model.npz"),
    output:
        f"{KNN}/regions.npz",
    log:
        f"{KNN}/logs/map_regions.log",
    conda:
        ENVIRONMENT
    resources:
        **memory_and_time(needs.for_the_rows),
    shell:
        script("map_regions")


rule explain_rows:
    """List the neighbours behind each prediction. It runs only when its file is asked for."""
    input:
        settings("explain_rows", stage.PredictSettings),
        files("model.npz"),
        lambda wildcards: PLAN.built_data(PLAN[wildcards.study], wildcards.stem),
    output:
        f"{KNN}/explained/{{stem}}.csv",
    log:
        f"{KNN}/logs/explain_rows.{{stem}}.log",
    conda:
        ENVIRONMENT
    resources:
        **memory_and_time(needs.for_the_rows),
    shell:
        script("explain_rows")
