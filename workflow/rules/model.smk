# The saved model, and what is done with it.


rule fit_model:
    """Refit the chosen setting on all labelled rows."""
    input:
        settings=settings("fit_model"),
        dataset=dataset,
        choice="results/{study}/choice.json",
    output:
        model="results/{study}/model.npz",
    log:
        "results/{study}/logs/fit_model.log",
    wildcard_constraints:
        study=KNN,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=estimate(memory_for_data),
        runtime=60,
    params:
        command=command("fit_model"),
    shell:
        "{params.command:q} --log {log:q}"


rule save_centroids:
    """Save the chosen clustering as a model."""
    input:
        settings=settings("save_centroids"),
        dataset=dataset,
        scaler="results/{study}/scaler.npz",
        centroids="results/{study}/kmeans/centroids.npz",
    output:
        model="results/{study}/model.npz",
    log:
        "results/{study}/logs/save_centroids.log",
    wildcard_constraints:
        study=CLUSTER,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("save_centroids"),
    shell:
        "{params.command:q} --log {log:q}"


rule predict_rows:
    """Apply the model to a file of new rows."""
    input:
        settings=settings("predict_rows", "stem"),
        model="results/{study}/model.npz",
        built=lambda wildcards: PLAN.built_data(PLAN[wildcards.study], stem=wildcards.stem),
    output:
        predicted="results/{study}/predicted/{stem}.csv",
    log:
        "results/{study}/logs/predict_rows.{stem}.log",
    wildcard_constraints:
        study=ANY_STUDY,
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=estimate(memory_for_data),
        runtime=60,
    params:
        command=command("predict_rows"),
    shell:
        "{params.command:q} --log {log:q}"


rule find_suspects:
    """List the rows whose neighbours most disagree with their label."""
    input:
        settings=settings("find_suspects"),
        model="results/{study}/model.npz",
    output:
        suspects="results/{study}/suspects.csv",
    log:
        "results/{study}/logs/find_suspects.log",
    wildcard_constraints:
        study=KNN,
    conda:
        ENVIRONMENT
    threads: estimate(knn.threads, "test")
    resources:
        mem_mb=estimate(knn.memory_mb, "test"),
        runtime=estimate(knn.minutes, "test"),
    params:
        command=command("find_suspects"),
    shell:
        "{params.command:q} --log {log:q}"


rule map_regions:
    """Predict a grid over the plane of two features."""
    input:
        settings=settings("map_regions"),
        model="results/{study}/model.npz",
    output:
        regions="results/{study}/regions.npz",
    log:
        "results/{study}/logs/map_regions.log",
    wildcard_constraints:
        study=KNN,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=estimate(memory_for_data),
        runtime=60,
    params:
        command=command("map_regions"),
    shell:
        "{params.command:q} --log {log:q}"
