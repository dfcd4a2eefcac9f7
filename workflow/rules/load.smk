# Reading the data.


checkpoint load_data:
    """Read the files and give each column a role. Default grids and shards depend on the result."""
    input:
        settings=settings("load_data"),
        built=of_study(PLAN.built_data),
    output:
        dataset=[f"results/{{study}}/{name}" for name in DATASET_FILES],
    log:
        "results/{study}/logs/load_data.log",
    wildcard_constraints:
        study=ANY_STUDY,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=command("load_data"),
    shell:
        "{params.command:q} --log {log:q}"
