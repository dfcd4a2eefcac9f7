# Which distance, k and scaler suit a two-class medical table? See docs/experiments/tuning.md.
studies:
  tuning:
    task: classify
    data: data/breast_cancer.csv
    target: -1
    test: {rows: 16}
    validation: {rows: 45}
    # Equal scores go to the earlier scaler, then the earlier distance, then the smaller k.
    scalers: [min_max, normalize, none]
    distances: [canberra, minkowski, euclidean, gaussian, inner_product, cosine]
    k: {from: 1, to: 29, step: 2}
    weights: uniform
    score: f1
