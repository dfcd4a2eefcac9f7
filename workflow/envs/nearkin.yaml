# For --software-deployment-method conda. Jobs take the library itself from the checkout.
channels:
  - conda-forge
dependencies:
  - python >=3.11
  - pip
  - pip:
      - chardet>=7.8
      - clevercsv>=0.8
      - jinja2>=3.1
      - liac-arff>=2.5
      - matplotlib>=3.10
      - numba>=0.68
      - numpy>=2.2
      - pandas>=3.0
      - platformdirs>=4
      - psutil>=6
      - pyarrow>=20
      - pydantic>=2.11
      - pygments>=2.18
      - python-calamine>=0.12
      - pyyaml>=6
      - rich>=13
      - scipy>=1.15
      - snakemake>=9.27,<10
      - threadpoolctl>=3.5
      - scikit-learn>=1.6
