# snakemake --profile workflow/profiles/slurm; see docs/clusters-and-reuse.md.
executor: slurm
jobs: 100
latency-wait: 30
default-resources:
  mem_mb: 4000
  runtime: 60
