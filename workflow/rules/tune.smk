# From the data to the best k-NN setting. No rule here searches for, or scores, a test row.


rule split_rows:
    """Hold out the test rows, then split the rest for validation."""
    input:
        settings=settings("split_rows"),
        dataset=dataset,
    output:
        splits="results/{study}/splits.npz",
    log:
        "results/{study}/logs/split_rows.log",
    wildcard_constraints:
        study=KNN,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("split_rows"),
    shell:
        "{params.command:q} --log {log:q}"


rule fit_scalers:
    """Fit each scaler on the training rows of each validation split."""
    input:
        settings=settings("fit_scalers"),
        dataset=dataset,
        splits=made_by("split_rows", "splits.npz"),
    output:
        scalers="results/{study}/scalers.npz",
        weights="results/{study}/feature_weights.csv",
    log:
        "results/{study}/logs/fit_scalers.log",
    wildcard_constraints:
        study=KNN,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=estimate(memory_for_data),
        runtime=60,
    params:
        command=command("fit_scalers"),
    shell:
        "{params.command:q} --log {log:q}"


rule search_neighbours:
    """Find the nearest training rows by one distance, for every scaler and split."""
    input:
        settings=settings("search_neighbours", "distance"),
        dataset=dataset,
        splits=made_by("split_rows", "splits.npz"),
        scalers=made_by("fit_scalers", "scalers.npz"),
    output:
        neighbours="results/{study}/neighbours/{distance}/{part}_{shard}.npz",
    log:
        "results/{study}/logs/search_neighbours.{distance}.{part}_{shard}.log",
    wildcard_constraints:
        study=KNN,
        distance="|".join(knn.DISTANCES),
        part="validation|training",
        shard=r"\d+",
    conda:
        ENVIRONMENT
    threads: estimate(knn.threads)
    resources:
        mem_mb=estimate(knn.memory_mb),
        runtime=estimate(knn.minutes),
    params:
        command=command("search_neighbours"),
    shell:
        "{params.command:q} --log {log:q}"


rule tune_settings:
    """Score every scaler, distance, k and weighting, and choose the best."""
    input:
        settings=settings("tune_settings"),
        dataset=dataset,
        splits=made_by("split_rows", "splits.npz"),
        validation=of_study(searches, "validation"),
        training=of_study(lambda s: searches(s, "training") if s.config.training_error else []),
    output:
        tuning="results/{study}/tuning.csv",
        best_by="results/{study}/best_by.csv",
        choice="results/{study}/choice.json",
    log:
        "results/{study}/logs/tune_settings.log",
    wildcard_constraints:
        study=KNN,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=estimate(knn.memory_mb, "validation", False),
        runtime=60,
    params:
        command=command("tune_settings"),
    shell:
        "{params.command:q} --log {log:q}"
