# From the data to clusters.


rule fit_scaler:
    """Fit the scaler on all rows."""
    input:
        settings=settings("fit_scaler"),
        dataset=dataset,
    output:
        scaler="results/{study}/scaler.npz",
    log:
        "results/{study}/logs/fit_scaler.log",
    wildcard_constraints:
        study=CLUSTER,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=estimate(memory_for_data),
        runtime=60,
    params:
        command=command("fit_scaler"),
    shell:
        "{params.command:q} --log {log:q}"


rule fit_kmeans:
    """Fit and measure each k. A large sweep is dealt out to several jobs."""
    input:
        settings=settings("fit_kmeans", "shard"),
        dataset=dataset,
        scaler="results/{study}/scaler.npz",
    output:
        trials="results/{study}/kmeans/trials_{shard}.npz",
    log:
        "results/{study}/logs/fit_kmeans.{shard}.log",
    wildcard_constraints:
        study=CLUSTER,
        shard=r"\d+",
    conda:
        ENVIRONMENT
    threads: estimate(clustering.threads)
    resources:
        mem_mb=estimate(clustering.memory_mb),
        runtime=estimate(clustering.minutes),
    params:
        command=command("fit_kmeans"),
    shell:
        "{params.command:q} --log {log:q}"


rule choose_k:
    """Choose the number of clusters, and tabulate the evidence."""
    input:
        settings=settings("choose_k"),
        trials=of_study(clustering.trial_files),
    output:
        elbow="results/{study}/elbow.csv",
        restarts="results/{study}/restarts.csv",
        convergence="results/{study}/convergence.csv",
        silhouettes="results/{study}/silhouettes.csv",
        centroids="results/{study}/kmeans/centroids.npz",
        choice="results/{study}/kmeans/choice.json",
    log:
        "results/{study}/logs/choose_k.log",
    wildcard_constraints:
        study=CLUSTER,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("choose_k"),
    shell:
        "{params.command:q} --log {log:q}"


rule profile_clusters:
    """Give each row its cluster, and describe the clusters."""
    input:
        settings=settings("profile_clusters"),
        dataset=dataset,
        scaler="results/{study}/scaler.npz",
        centroids="results/{study}/kmeans/centroids.npz",
        choice="results/{study}/kmeans/choice.json",
    output:
        clusters="results/{study}/clusters.csv",
        means="results/{study}/centroids.csv",
        profiles="results/{study}/profiles.csv",
        categories="results/{study}/categories.csv",
        words="results/{study}/top_words.csv",
        typical="results/{study}/typical_rows.csv",
        projection="results/{study}/projection.csv",
        summary="results/{study}/summary.json",
    log:
        "results/{study}/logs/profile_clusters.log",
    wildcard_constraints:
        study=CLUSTER,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=estimate(clustering.memory_mb),
        runtime=60,
    params:
        command=command("profile_clusters"),
    shell:
        "{params.command:q} --log {log:q}"
