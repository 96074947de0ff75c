a: (1 + 1 + 4)/6
b: 0.083
better:
