# The demo. README.md in this folder lists every setting.
studies:
  penguins:
    task: classify
    data: {path: data/penguins.csv}
    target: species

  breast_cancer:
    task: classify
    data: {path: data/breast_cancer.csv}
    target: diagnosis
    distances: [euclidean, manhattan]

  digits:
    task: classify
    data: {path: data/digits.csv, image: [8, 8]}
    target: digit
    scalers: [none, standard]
    distances: [euclidean, cosine]

  topics:
    task: classify
    data: {generate: topics}

  wine_alcohol:
    task: regress
    data: {path: data/wine.csv}
    target: alcohol
    distances: [euclidean, manhattan]

  wine_clusters:
    task: cluster
    data: {path: data/wine.csv}
    target: cultivar
