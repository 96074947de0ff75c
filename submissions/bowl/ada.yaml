j0: 7/3
j_half: J(0.5) = 7/12 ≈ 0.58
j1: 0
table: [2.33, 1.31, 0.583, 0.146, 0, 0.146, 0.853]
curve: (7/3)(θ - 1)²
bottom: 1
mirror: yes
factor: 2
moves: no
why: Doubling every loss makes the bowl steeper, but its lowest point stays where it was.
