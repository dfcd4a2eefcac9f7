# For --software-deployment-method conda. Jobs take the library itself from the checkout.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11
  - pip
  - pip:
      - charset-normalizer>=3.4
