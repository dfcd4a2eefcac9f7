# Word counts of four classes of 200 generated articles. See docs/experiments/news.md.
studies:
  # Euclidean against cosine; training against test error; 1-NN against 45-NN.
  news_trials:
    <<: &articles
      task: classify
      data: {generate: topics, rows: 1200}
      target: topic
      classes: [markets, science, sport, travel]
      sample: {per_class: 200}
      scalers: none
      weights: uniform
      score: accuracy
    test: none
    validation: {train_per_class: 80, repeats: 20}
    distances: [cosine, euclidean]
    k: {from: 1, to: 50}
    training_error: true
    compare: [{k: 1}, {k: 45}]
    confidence: 0.9

  # Three classifiers on the same held-out rows: 100 of each class, 5 of one, 5 of each.
  news_few_rows:
    <<: *articles
    test: none
    validation: {held_per_class: 100}
    distances: cosine
    k: 5
    vary: {validation.train_per_class: [100, {markets: 5}, 5]}

  # Three ways to choose k. Each choice is then scored once on the same untouched rows.
  news_choosing_k:
    <<: *articles
    test: {held_per_class: 100}
    distances: cosine
    k: {from: 1, to: 50}
    vary: {validation: [{fraction: 0.2, repeats: 20}, {folds: 5}, loo]}
