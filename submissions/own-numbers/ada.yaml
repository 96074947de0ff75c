start_loss: 4.34
start_slope: -91/8
next_theta: 2.7275
best_theta: 3
