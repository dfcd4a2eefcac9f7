# The chosen k-NN setting on rows that it has not seen.


rule search_test:
    """Find the test rows' neighbours, for the chosen and the compared settings alone."""
    input:
        settings=settings("search_test"),
        dataset=dataset,
        splits=made_by("split_rows", "splits.npz"),
        choice="results/{study}/choice.json",
    output:
        neighbours="results/{study}/test/neighbours_{shard}.npz",
    log:
        "results/{study}/logs/search_test.{shard}.log",
    wildcard_constraints:
        study=KNN,
        shard=r"\d+",
    conda:
        ENVIRONMENT
    threads: estimate(knn.threads, "test")
    resources:
        mem_mb=estimate(knn.memory_mb, "test"),
        runtime=estimate(knn.minutes, "test"),
    params:
        command=command("search_test"),
    shell:
        "{params.command:q} --log {log:q}"


rule evaluate_choice:
    """Predict the test rows, and score them with intervals."""
    input:
        settings=settings("evaluate_choice"),
        dataset=dataset,
        splits=made_by("split_rows", "splits.npz"),
        choice="results/{study}/choice.json",
        neighbours=of_study(test_searches),
    output:
        summary="results/{study}/summary.json",
        predictions="results/{study}/predictions.csv",
    log:
        "results/{study}/logs/evaluate_choice.log",
    wildcard_constraints:
        study=KNN,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=estimate(memory_for_data),
        runtime=60,
    params:
        command=command("evaluate_choice"),
    shell:
        "{params.command:q} --log {log:q}"


rule tabulate_classes:
    """Count each class's hits and misses, and trace its ROC and precision-recall curves."""
    input:
        settings=settings("tabulate_classes"),
        summary="results/{study}/summary.json",
        predictions="results/{study}/predictions.csv",
    output:
        classes="results/{study}/classes.csv",
        confusion="results/{study}/confusion.csv",
        curves="results/{study}/curves.csv",
    log:
        "results/{study}/logs/tabulate_classes.log",
    wildcard_constraints:
        study=CLASSIFY,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("tabulate_classes"),
    shell:
        "{params.command:q} --log {log:q}"


rule cross_check:
    """Run scikit-learn's classifier on the same splits."""
    input:
        settings=settings("cross_check"),
        dataset=dataset,
        splits=made_by("split_rows", "splits.npz"),
        choice="results/{study}/choice.json",
        neighbours=of_study(test_searches),
    output:
        errors="results/{study}/cross_check.csv",
        differences="results/{study}/cross_check_differences.csv",
    log:
        "results/{study}/logs/cross_check.log",
    wildcard_constraints:
        study=CLASSIFY,
    conda:
        ENVIRONMENT
    threads: estimate(knn.threads, "test")
    resources:
        mem_mb=estimate(knn.memory_mb, "test"),
        runtime=estimate(knn.minutes, "test"),
    params:
        command=command("cross_check"),
    shell:
        "{params.command:q} --log {log:q}"
