# Variants side by side, timings, and the pages.


rule compare_variants:
    """Rank the variants of a study, and gather their tables."""
    input:
        settings("compare_variants", stage.VariantSettings),
        of_study(parts_of_variants),
    output:
        f"{ANY_STUDY}/variants.csv",
        f"{ANY_STUDY}/variants.json",
    log:
        f"{ANY_STUDY}/logs/compare_variants.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        script("compare_variants")


rule time_methods:
    """Time a loop against vectorised distances, or mini-batch against Lloyd's k-means."""
    input:
        settings("time_methods", stage.TimingSettings),
        files(*DATASET, "summary.json"),
    output:
        f"{ANY_STUDY}/timings.csv",
    log:
        f"{ANY_STUDY}/logs/time_methods.log",
    conda:
        ENVIRONMENT
    threads: 64  # all that there are, so that no other job runs beside it
    resources:
        **memory_and_time(needs.for_the_rows),
    shell:
        script("time_methods")


rule write_report:
    """Write the study up as one offline page."""
    input:
        settings("write_report", stage.ReportSettings),
        files(*DATASET),
        of_study(parts_of_report),
    output:
        report(
            f"{ANY_STUDY}/report.html",
            caption="../report/page.rst",
            category="{study}",
            labels={"figure": "the whole report"},
        ),
    log:
        f"{ANY_STUDY}/logs/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        script("write_report")


rule write_index:
    """List the studies."""
    input:
        lambda _: PLAN.index_settings_file(),
        [study.file("report.html") for study in PLAN.studies],
    output:
        "results/index.html",
    log:
        "results/.logs/write_index.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        script("write_index")
