# From the data to clusters.


rule fit_scaler:
    """Fit the scaler on all rows."""
    input:
        settings("fit_scaler", stage.ClusterScaleSettings),
        files(*DATASET),
    output:
        f"{CLUSTER}/scaler.npz",
    log:
        f"{CLUSTER}/logs/fit_scaler.log",
    conda:
        ENVIRONMENT
    resources:
        **memory_and_time(needs.for_the_rows),
    shell:
        script("fit_scaler")


rule fit_kmeans:
    """Fit and measure each k. A large sweep is dealt out to several jobs."""
    input:
        settings("fit_kmeans", stage.SweepSettings, needs.for_kmeans),
        files(*DATASET, "scaler.npz"),
    output:
        f"{CLUSTER}/kmeans/trials_{{shard}}.npz",
    log:
        f"{CLUSTER}/logs/fit_kmeans.{{shard}}.log",
    wildcard_constraints:
        shard=r"\d+",
    conda:
        ENVIRONMENT
    threads: need(needs.for_kmeans, "threads")
    resources:
        **memory_and_time(needs.for_kmeans),
    shell:
        script("fit_kmeans")


rule choose_k:
    """Choose the number of clusters, and tabulate the evidence."""
    input:
        settings("choose_k"),
        shards("kmeans/trials_{}.npz", needs.for_kmeans),
    output:
        f"{CLUSTER}/elbow.csv",
        f"{CLUSTER}/restarts.csv",
        f"{CLUSTER}/convergence.csv",
        f"{CLUSTER}/silhouettes.csv",
        f"{CLUSTER}/kmeans/centroids.npz",
        f"{CLUSTER}/kmeans/choice.json",
    log:
        f"{CLUSTER}/logs/choose_k.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        script("choose_k")


rule profile_clusters:
    """Give each row its cluster, and describe the clusters."""
    input:
        settings("profile_clusters"),
        files(*DATASET, "scaler.npz", "kmeans/centroids.npz", "kmeans/choice.json"),
    output:
        f"{CLUSTER}/clusters.csv",
        f"{CLUSTER}/centroids.csv",
        f"{CLUSTER}/profiles.csv",
        f"{CLUSTER}/traits.csv",
        f"{CLUSTER}/categories.csv",
        f"{CLUSTER}/top_words.csv",
        f"{CLUSTER}/typical_rows.csv",
        f"{CLUSTER}/projection.csv",
        f"{CLUSTER}/summary.json",
    log:
        f"{CLUSTER}/logs/profile_clusters.log",
    conda:
        ENVIRONMENT
    resources:
        **memory_and_time(needs.for_kmeans),
    shell:
        script("profile_clusters")
