# snakemake --profile workflow/profiles/slurm; see docs/slurm.md.
executor: slurm
jobs: 100
latency-wait: 30
default-resources:
  mem_mb: 4000
  runtime: 60
# This rule takes every core of a laptop, so that nothing runs beside it. A node need not.
set-threads:
  time_methods: 4
