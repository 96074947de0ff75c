# The slope has the wrong sign, and the step follows rightly from it.
start_loss: 81.7
start_slope: 60.5
next_theta: 0.29
best_theta: 377/90
