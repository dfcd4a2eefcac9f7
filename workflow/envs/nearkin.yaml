# For --software-deployment-method conda. Jobs borrow nearkin itself from where Snakemake runs.
channels:
  - conda-forge
dependencies:
  - python >=3.11,<3.14  # later versions would need a compiler
  - pip
  - pip:
      - chardet>=7.8
      - jinja2>=3.1
      - matplotlib>=3.10
      - numba>=0.61.2,<0.69
      - numpy>=2.2
      - pandas>=2.2.2
      - platformdirs>=4
      - psutil>=6
      - pyarrow>=18
      - pydantic>=2.11
      - pygments>=2.18
      - python-calamine>=0.12
      - pyyaml>=6
      - rich>=13
      - scikit-learn>=1.6
      - scipy>=1.15
      - smart-open>=7.3.1
      - snakemake>=9.27,<10
      - threadpoolctl>=3.5
