# Weighted k-NN regression, and textbook k-means. See docs/experiments/regression-and-clusters.md.
studies:
  regression:
    task: regress
    data: {generate: regression, rows: 6400, seed: 1}
    test: {file: {generate: regression, rows: 1600, seed: 2}}
    target: -1
    scalers: [none, standard+correlation, standard+relief]
    distances: [euclidean, manhattan, cosine]
    weights: [uniform, inverse, inverse_square]
    # The plain model, against whichever setting tuning chooses.
    compare: [{scaler: none, distance: euclidean, k: 3, weights: inverse}, {}]

  clusters:
    task: cluster
    data: {generate: blobs, rows: 10000, columns: 6, clusters: 4}
    scaler: none
    k: {from: 1, to: 10}
    init: random
    restarts: 10
    iterations: 10
    refine: false
    vary: {algorithm: [lloyd, minibatch]}
    timings: true  # mini-batch against Lloyd's, in timings.csv
