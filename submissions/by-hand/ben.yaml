# Divided by N, not by 2N.
a: 2
b: 0.1667
better: θ = 1.5
