studies:
  table:
    task: classify
    data: data/penguins.csv
    target: species
    sample: {per_class: 12}
    test: {fraction: 0.25}
    validation: {folds: 3}
    scalers: [standard+correlation]
    distances: [minkowski]
    k: 3
    weights: [inverse]
    predict: [data/penguins.csv]
  text:
    task: classify
    data: {generate: topics, rows: 40, words: 60, length: 20}
    scalers: [tfidf]
    distances: [cosine]
    k: 3
    predict: [{generate: topics, rows: 10, words: 60, length: 20}]
  clusters:
    task: cluster
    data: data/penguins.csv
    ignore: [year]
    k: 3
    predict: [data/penguins.csv]
