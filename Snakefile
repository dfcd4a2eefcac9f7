include: "workflow/Snakefile"


workflow.default_target = "all"  # Snakemake forgets an included file's default target
