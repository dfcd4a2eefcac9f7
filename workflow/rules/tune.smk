# From the data to the best k-NN setting. No rule here searches for, or scores, a test row.
# All else waits for these jobs, so they go first, and the rivals use the cores that they leave.


rule split_rows:
    """Hold out the test rows, then split the rest for validation."""
    input:
        settings("split_rows", stage.SplitSettings),
        files(*DATASET),
    output:
        f"{KNN}/splits.npz",
    log:
        f"{KNN}/logs/split_rows.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        script("split_rows")


rule fit_scalers:
    """Fit each scaler on the training rows of each validation split."""
    input:
        settings("fit_scalers", stage.ScaleSettings),
        files(*DATASET, "splits.npz"),
    output:
        f"{KNN}/scalers.npz",
        f"{KNN}/feature_weights.csv",
    log:
        f"{KNN}/logs/fit_scalers.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: need(needs.for_scaling, "threads")
    resources:
        **memory_and_time(needs.for_scaling),
    shell:
        script("fit_scalers")


rule search_neighbours:
    """Find the nearest training rows by one distance, for every scaler and split."""
    input:
        settings("search_neighbours", stage.SearchSettings, needs.for_searching),
        files(*DATASET, "splits.npz", "scalers.npz"),
    output:
        f"{KNN}/neighbours/{{distance}}/{{part}}_{{shard}}.npz",
    log:
        f"{KNN}/logs/search_neighbours.{{distance}}_{{part}}_{{shard}}.log",
    wildcard_constraints:
        distance="|".join(DISTANCES),
        part="validation|training",
        shard=r"\d+",
    priority: 1
    conda:
        ENVIRONMENT
    threads: need(needs.for_searching, "threads")
    resources:
        **memory_and_time(needs.for_searching),
    shell:
        script("search_neighbours")


rule tune_settings:
    """Score every scaler, distance, k and weighting, and choose the best."""
    input:
        settings("tune_settings", stage.TuneSettings),
        files(*DATASET, "splits.npz"),
        of_study(searches),
        files("checks.json"),
    output:
        f"{KNN}/tuning.csv",
        f"{KNN}/best_by.csv",
        f"{KNN}/misses.npz",
        f"{KNN}/choice.json",
    log:
        f"{KNN}/logs/tune_settings.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        **memory_and_time(needs.for_tuning),
    shell:
        script("tune_settings")
