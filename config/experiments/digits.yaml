# Handwritten digits of 8 × 8 pixels. See docs/experiments/digits.md.
studies:
  three_or_nine:
    <<: &plain_knn
      task: classify
      data: {path: data/digits.csv, image: [8, 8]}
      target: -1
      test: none  # every setting's held-out error is shown, so the split is `validation`
      scalers: none
      distances: euclidean
      weights: uniform
      score: error
    classes: [3, 9]
    validation: {fraction: 0.4}
    k: [1, 3, 5, 9, 17, 33]
    interpolation: [nearest, bicubic]
    timings: true  # a loop against vectorised distances, in timings.csv

  all_digits:
    <<: *plain_knn
    validation: {folds: 5}
    k: [1, 9]
    compare: [{k: 1}, {k: 9}]
    cross_check: true  # scikit-learn's classifier on the same folds
    vary: {validation.folds: [2, 5, 10]}
