# Reading the data.


checkpoint load_data:
    """Read the files and give each column a role. Default grids and shards depend on the result."""
    input:
        settings("load_data", stage.LoadSettings),
        of_study(PLAN.built_data),
    output:
        [f"{ANY_STUDY}/{name}" for name in DATASET],
    log:
        f"{ANY_STUDY}/logs/load_data.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        script("load_data")
