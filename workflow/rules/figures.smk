# The figures of a k-NN study. Figures that share their tables share a job.


rule plot_tuning:
    """Draw the validation score against k, and by scaler and distance."""
    input:
        settings=settings("plot_tuning"),
        tuning="results/{study}/tuning.csv",
        choice="results/{study}/choice.json",
    output:
        score_by_k=figure("score_by_k"),
        scaler_by_distance=figure("scaler_by_distance"),
    log:
        "results/{study}/logs/plot_tuning.log",
    wildcard_constraints:
        study=KNN,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("plot_tuning"),
    shell:
        "{params.command:q} --log {log:q}"


rule plot_training_error:
    """Draw training and held-out error against k."""
    input:
        settings=settings("plot_training_error"),
        tuning="results/{study}/tuning.csv",
        choice="results/{study}/choice.json",
    output:
        error_by_k=figure("error_by_k"),
    log:
        "results/{study}/logs/plot_training_error.log",
    wildcard_constraints:
        study=KNN,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("plot_training_error"),
    shell:
        "{params.command:q} --log {log:q}"


rule plot_weights:
    """Draw the column weights that the scalers learnt."""
    input:
        settings=settings("plot_weights"),
        weights=made_by("fit_scalers", "feature_weights.csv"),
    output:
        feature_weights=figure("feature_weights"),
    log:
        "results/{study}/logs/plot_weights.log",
    wildcard_constraints:
        study=KNN,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("plot_weights"),
    shell:
        "{params.command:q} --log {log:q}"


rule plot_classes:
    """Draw the confusion matrix and the curves."""
    input:
        settings=settings("plot_classes"),
        summary="results/{study}/summary.json",
        confusion_table="results/{study}/confusion.csv",
        curves_table="results/{study}/curves.csv",
    output:
        confusion=figure("confusion"),
        curves=figure("curves"),
    log:
        "results/{study}/logs/plot_classes.log",
    wildcard_constraints:
        study=CLASSIFY,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("plot_classes"),
    shell:
        "{params.command:q} --log {log:q}"


rule plot_residuals:
    """Draw predictions against the truth."""
    input:
        settings=settings("plot_residuals"),
        summary="results/{study}/summary.json",
        predictions="results/{study}/predictions.csv",
    output:
        predicted_against_actual=figure("predicted_against_actual"),
        residuals=figure("residuals"),
    log:
        "results/{study}/logs/plot_residuals.log",
    wildcard_constraints:
        study=REGRESS,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("plot_residuals"),
    shell:
        "{params.command:q} --log {log:q}"


rule plot_regions:
    """Draw the rows over the model's decision regions."""
    input:
        settings=settings("plot_regions"),
        dataset=dataset,
        choice="results/{study}/choice.json",
        grid="results/{study}/regions.npz",
    output:
        regions=figure("regions"),
    log:
        "results/{study}/logs/plot_regions.log",
    wildcard_constraints:
        study=KNN,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("plot_regions"),
    shell:
        "{params.command:q} --log {log:q}"


rule plot_images:
    """Draw a picture of each class, and mistakes beside their neighbours."""
    input:
        settings=settings("plot_images"),
        dataset=dataset,
        summary="results/{study}/summary.json",
    output:
        samples=figure("samples"),
        mistakes=figure("mistakes"),
    log:
        "results/{study}/logs/plot_images.log",
    wildcard_constraints:
        study=CLASSIFY,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("plot_images"),
    shell:
        "{params.command:q} --log {log:q}"
