title: Logistic regression and cross-entropy
text: |
  Five loaves are baked for $x$ minutes more, or less, than the recipe says. A loaf that comes out done has
  $y = 1$. The model gives the probability of that. Compare two settings of $(w, b)$:
  model A is $({{ A[0] }}, {{ A[1] }})$ and model B is $({{ B[0] }}, {{ B[1] }})$.
data:
  x: [-2, -1, 1, 2, 4]
  y: [0, 1, 0, 1, 1]
let:
  A: [0.8, -0.5]
  B: [0.3, 0.4]
model: sigmoid(w*x + b)
loss: {kind: cross-entropy, reduction: mean}
questions:
  - id: probability
    prompt: What probability does model A give to a loaf with $x = 2$ being done?
    ask: predict(A, x=2)
  - id: done_loss
    prompt: The fourth loaf was done. What is model A's loss on that loaf alone, in nats?
    ask: losses(A)[3]
  - id: raw_loss
    prompt: The third loaf was not. What is model A's loss on that loaf alone, in nats?
    ask: losses(A)[2]
  - id: nats
    prompt: What is model A's mean cross-entropy over the five loaves, in nats?
    ask: loss(A)
  - id: bits
    prompt: And in bits?
    ask: nats / ln(2)
  - id: winner
    prompt: Which model loses less?
    choices: {A: Model A, B: Model B}
    ask: if(loss(A) < loss(B), 'A', 'B')
  - id: direction
    prompt: Find the gradient of the mean cross-entropy, in nats, at model A.
    ask: gradient(A)
    points: 2
  - id: bernoulli
    prompt: Under model A, what is the probability of exactly these five outcomes?
    ask: likelihood(A)
  - id: fitted
    prompt: No formula gives the best $(w, b)$. Find it by Newton's method or by descent; a computer may help.
    ask: fit()
    points: 2
