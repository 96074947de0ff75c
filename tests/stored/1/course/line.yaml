title: A line through the origin
data:
  x: [1, 2]
  y: {one_of: [[1, 3], [2.5, 4]]}
model: theta * x
loss: {kind: squared, reduction: half-mean}
timezone: UTC
due: 2025-10-03
late: {per_day: 0.1, days: 3}
questions:
  - {id: loss, ask: loss(1), points: 2}
  - {id: slope, ask: gradient(1)}
  - {id: step, ask: 1 - 0.1 * slope}
  - {id: why, manual: true, prompt: 'Why the half?'}
