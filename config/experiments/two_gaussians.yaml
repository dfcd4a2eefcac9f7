# Two generated classes of unit variance, at (0, 0) and (2, 2). See docs/experiments/two-gaussians.md.
studies:
  two_gaussians:
    <<: &halves
      task: classify
      data: {generate: two_gaussians, rows: 400, separation: 2}
      test: none
      validation: {fraction: 0.5, repeats: 10}  # equal and disjoint halves, drawn ten times
      scalers: none
      weights: uniform
      score: accuracy
    distances: [euclidean, cosine]
    vary:
      data.rows: [100, 400, 4000]
      data.separation: [0.5, 1, 2, 4]

  # Regions are drawn for a study's best setting, so cosine gets a study of its own.
  two_gaussians_cosine:
    <<: *halves
    distances: cosine
