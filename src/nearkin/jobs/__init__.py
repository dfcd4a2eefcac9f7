"""What only Snakemake needs: settings files, fingerprints, resources, clean-up and locks."""
