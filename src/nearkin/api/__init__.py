"""A study in memory: the stages that Snakemake runs as jobs, called one after another."""
