# State the problem. The solver works out every answer, so none is written here.
# Try it with `grader solve` and `grader check`. Keep this file from students: whoever has it has the key.

title: Fitting a line
text: |
  Fit a line to four points. This text is Markdown, with $\LaTeX$ between dollar signs.
  Start from $w = {{ start[0] }}$ and $b = {{ start[1] }}$.

# Named columns, a list of [x, y] pairs, or the path of a CSV or XLSX file beside this one.
# For each student's own numbers, make a column a draw: {from: 1, to: 9, count: 4, distinct: true}
data:
  x: [1, 2, 4, 6]
  y: [3, 4, 10, 12]

# Names for numbers, lists, matrices and expressions.
let:
  start: [1.5, 2]

# The prediction. Its unknown names, here w and b, are the parameters.
model: w*x + b

loss:
  kind: squared          # or absolute, huber, hinge, cross-entropy
  reduction: half-mean   # or sum, half-sum, mean: whichever your lectures use

tolerance: {sigfigs: 3}  # or {decimals: 4}, {abs: 0.01}, {rel: 0.01}
# language: zh           # of everything that students read
# feedback: hints        # or none, marks, solution
# due: 2031-03-14 17:00
# timezone: Europe/Paris

questions:
  - id: cost             # students write `cost: 12.3` in their answer file
    prompt: What is the loss at the start?
    ask: loss(start)

  - id: slopes           # without a prompt, one is written from `ask`
    ask: gradient(start)
    points: 2

  - id: step             # this names `slopes`, so a slip there is not punished again here
    prompt: Take one step of gradient descent with a learning rate of 0.05. What is $(w, b)$ now?
    ask: start - 0.05 * slopes

  - id: line
    prompt: Which $(w, b)$ has the least loss?
    ask: fit()
