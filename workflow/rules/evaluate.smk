# The chosen k-NN setting on rows that it has not seen.


rule check_study:
    """Check the limits before the searches start, and look for a feature that leaks."""
    input:
        settings("check_study", stage.CheckSettings),
        files(*DATASET, "splits.npz"),
    output:
        f"{KNN}/checks.json",
    log:
        f"{KNN}/logs/check_study.log",
    priority: 2
    conda:
        ENVIRONMENT
    threads: need(needs.for_scaling, "threads")
    resources:
        **memory_and_time(needs.for_tuning),
    shell:
        script("check_study")


rule search_test:
    """Find the test rows' neighbours, for the chosen and the compared settings alone."""
    input:
        settings("search_test", stage.ScoredSettings, needs.for_scoring),
        files(*DATASET, "splits.npz", "choice.json"),
    output:
        f"{KNN}/test/neighbours_{{shard}}.npz",
    log:
        f"{KNN}/logs/search_test.{{shard}}.log",
    wildcard_constraints:
        shard=r"\d+",
    conda:
        ENVIRONMENT
    threads: need(needs.for_scoring, "threads")
    resources:
        **memory_and_time(needs.for_scoring),
    shell:
        script("search_test")


rule evaluate_choice:
    """Predict the test rows, and score them with intervals."""
    input:
        settings("evaluate_choice", stage.EvaluateSettings),
        files(*DATASET, "splits.npz", "choice.json", "misses.npz", "checks.json"),
        of_study(rival_answers),
        shards("test/neighbours_{}.npz", needs.for_scoring),
    output:
        f"{KNN}/summary.json",
        f"{KNN}/predictions.csv",
    log:
        f"{KNN}/logs/evaluate_choice.log",
    conda:
        ENVIRONMENT
    resources:
        **memory_and_time(needs.for_the_rows),
    shell:
        script("evaluate_choice")


rule tabulate_classes:
    """Count each class's hits and misses, and trace its ROC and precision-recall curves."""
    input:
        settings("tabulate_classes"),
        files("summary.json", "predictions.csv"),
    output:
        f"{CLASSIFY}/classes.csv",
        f"{CLASSIFY}/confusion.csv",
        f"{CLASSIFY}/curves.csv",
        f"{CLASSIFY}/calibration.csv",
        f"{CLASSIFY}/gains.csv",
    log:
        f"{CLASSIFY}/logs/tabulate_classes.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        script("tabulate_classes")


rule cross_check:
    """Run scikit-learn's classifier on the same splits."""
    input:
        settings("cross_check", stage.ScoredSettings),
        files(*DATASET, "splits.npz", "choice.json"),
        shards("test/neighbours_{}.npz", needs.for_scoring),
    output:
        f"{CLASSIFY}/cross_check.csv",
        f"{CLASSIFY}/cross_check_differences.csv",
    log:
        f"{CLASSIFY}/logs/cross_check.log",
    conda:
        ENVIRONMENT
    threads: need(needs.for_scoring, "threads")
    resources:
        **memory_and_time(needs.for_scoring),
    shell:
        script("cross_check")


rule fit_rivals:
    """Answer the same rows with a linear and a boosted model."""
    input:
        settings("fit_rivals", stage.RivalSettings),
        files(*DATASET, "splits.npz"),
    output:
        f"{KNN}/rivals.npz",
    log:
        f"{KNN}/logs/fit_rivals.log",
    conda:
        ENVIRONMENT
    resources:
        **memory_and_time(needs.for_the_rows),
    shell:
        script("fit_rivals")


rule rank_columns:
    """Measure what the chosen model loses when each column is shuffled."""
    input:
        settings("rank_columns", stage.ModelSettings),
        files(*DATASET, "splits.npz", "choice.json"),
    output:
        f"{KNN}/importance.csv",
    log:
        f"{KNN}/logs/rank_columns.log",
    conda:
        ENVIRONMENT
    resources:
        **memory_and_time(needs.for_the_rows),
    shell:
        script("rank_columns")
