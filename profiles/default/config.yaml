# Snakemake reads this by itself when it runs the Snakefile beside this folder.
rerun-incomplete: true
scheduler: greedy
# Settings files carry the settings and the code, so a moved checkout reruns nothing.
rerun-triggers: [mtime, input]
