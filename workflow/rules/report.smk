# Variants side by side, timings, and the pages.


rule compare_variants:
    """Rank the variants of a study, and gather their tables."""
    input:
        settings=settings("compare_variants"),
        summaries=of_variants("summary.json"),
        details=of_study(PLAN.variant_details),
    output:
        variants="results/{study}/variants.csv",
        gathered="results/{study}/variants.json",
    log:
        "results/{study}/logs/compare_variants.log",
    wildcard_constraints:
        study=ANY_STUDY,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("compare_variants"),
    shell:
        "{params.command:q} --log {log:q}"


rule plot_variants:
    """Draw the score against each varied setting."""
    input:
        settings=settings("plot_variants"),
        gathered="results/{study}/variants.json",
    output:
        variants=figure("variants"),
    log:
        "results/{study}/logs/plot_variants.log",
    wildcard_constraints:
        study=ANY_STUDY,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("plot_variants"),
    shell:
        "{params.command:q} --log {log:q}"


rule time_methods:
    """Time a loop against vectorised distances, or mini-batch against Lloyd's k-means."""
    input:
        settings=settings("time_methods"),
        dataset=dataset,
        summary="results/{study}/summary.json",
    output:
        timings="results/{study}/timings.csv",
    log:
        "results/{study}/logs/time_methods.log",
    wildcard_constraints:
        study=ANY_STUDY,
    conda:
        ENVIRONMENT
    threads: 64  # all that there are, so that no other job runs beside it
    resources:
        mem_mb=estimate(memory_for_data),
        runtime=60,
    params:
        command=command("time_methods"),
    shell:
        "{params.command:q} --log {log:q}"


rule write_report:
    """Write the study up as one offline page."""
    input:
        settings=settings("write_report"),
        dataset=dataset,
        loaded=settings("load_data"),
        parts=of_study(PLAN.report_inputs),
    output:
        page=report(
            "results/{study}/report.html",
            caption="../report/page.rst",
            category="{study}",
            labels={"figure": "the whole report"},
        ),
    log:
        "results/{study}/logs/write_report.log",
    wildcard_constraints:
        study=ANY_STUDY,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("write_report"),
    shell:
        "{params.command:q} --log {log:q}"


rule write_index:
    """List the studies."""
    input:
        settings=lambda _: just_written(PLAN.index_settings_file()),
        summaries=[study.file("summary.json") for study in PLAN.studies],
        reports=[study.file("report.html") for study in PLAN.studies],
    output:
        page="results/index.html",
    log:
        "results/.logs/write_index.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("write_index"),
    shell:
        "{params.command:q} --log {log:q}"
