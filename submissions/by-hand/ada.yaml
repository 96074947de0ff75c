a: 1
b: 1/12
better: 1.5
