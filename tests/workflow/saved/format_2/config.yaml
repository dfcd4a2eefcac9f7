# The studies behind these models. Their data was generated.
studies:
  table:
    task: classify
    data: generated.csv
    target: left
    features: [age, spend, plan]
    scalers: nca
    threshold: {recall: 0.9}
    rivals: none
    examples: false
  amounts:
    task: regress
    data: generated.csv
    target: price
    features: [age, spend, plan]
    scalers: log+robust
    k: [3, 5]
  clusters:
    task: cluster
    data: generated.csv
    features: [age, spend, plan]
    describe: [left]
