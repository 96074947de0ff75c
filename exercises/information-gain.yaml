title: Information gain
text: |
  A harbour master noted the conditions on eleven mornings, and whether the ferry sailed.
  Choose the first split of a decision tree that predicts this. Give entropies and gains in bits.
data: data/ferry.csv
let:
  by_sky: gain(sky, sails)
  by_wind: gain(wind, sails)
  by_tide: gain(tide, sails)
questions:
  - id: before
    prompt: What is the entropy of *sails* before any split?
    ask: entropy(sails)
  - id: gusty
    prompt: What is its entropy among the gusty mornings alone?
    ask: entropy(sails[wind == 'gusty'])
  - id: gains
    prompt: List the information gain of *sky*, *wind* and *tide*, in that order.
    ask: [by_sky, by_wind, by_tide]
    per_entry: true
    points: 3
  - id: root
    prompt: Which feature belongs at the root of the tree? Give its name.
    ask: if(by_sky > max(by_wind, by_tide), 'sky', if(by_wind > by_tide, 'wind', 'tide'))
  - id: impurity
    prompt: Some trees use the Gini impurity instead. What is that of *sails* before any split?
    ask: gini(sails)
