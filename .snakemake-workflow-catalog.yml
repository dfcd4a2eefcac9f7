usage:
  mandatory-flags:
    desc: Give your own studies in a config file. Without one, the demo runs.
    flags: --configfile config/config.yaml
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
