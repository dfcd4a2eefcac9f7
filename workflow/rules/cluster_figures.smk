# The figures of a clustering. Figures that share their tables share a job.


rule plot_elbow:
    """Draw the cost and the criteria against k."""
    input:
        settings=settings("plot_elbow"),
        table="results/{study}/elbow.csv",
        choice="results/{study}/kmeans/choice.json",
    output:
        elbow=figure("elbow"),
        criteria=figure("criteria"),
    log:
        "results/{study}/logs/plot_elbow.log",
    wildcard_constraints:
        study=CLUSTER,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("plot_elbow"),
    shell:
        "{params.command:q} --log {log:q}"


rule plot_fit:
    """Draw the silhouettes, the spread of the restarts, and the convergence."""
    input:
        settings=settings("plot_fit"),
        choice="results/{study}/kmeans/choice.json",
        elbow="results/{study}/elbow.csv",
        silhouette_table="results/{study}/silhouettes.csv",
        restart_table="results/{study}/restarts.csv",
        convergence="results/{study}/convergence.csv",
    output:
        silhouettes=figure("silhouettes"),
        restarts=figure("restarts"),
    log:
        "results/{study}/logs/plot_fit.log",
    wildcard_constraints:
        study=CLUSTER,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("plot_fit"),
    shell:
        "{params.command:q} --log {log:q}"


rule plot_clusters:
    """Draw the rows on a plane, and what sets each cluster apart."""
    input:
        settings=settings("plot_clusters"),
        summary="results/{study}/summary.json",
        points="results/{study}/projection.csv",
        columns="results/{study}/profiles.csv",
        words="results/{study}/top_words.csv",
    output:
        projection=figure("projection"),
        profiles=figure("profiles"),
    log:
        "results/{study}/logs/plot_clusters.log",
    wildcard_constraints:
        study=CLUSTER,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("plot_clusters"),
    shell:
        "{params.command:q} --log {log:q}"


rule plot_centroids:
    """Draw each cluster's mean picture."""
    input:
        settings=settings("plot_centroids"),
        dataset=dataset,
        summary="results/{study}/summary.json",
        profiles="results/{study}/profiles.csv",
    output:
        centroids=figure("centroids"),
    log:
        "results/{study}/logs/plot_centroids.log",
    wildcard_constraints:
        study=CLUSTER,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("plot_centroids"),
    shell:
        "{params.command:q} --log {log:q}"
