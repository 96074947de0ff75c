"""Pages that work offline and on paper: handouts, feedback and worked solutions, and the pieces they are made of."""
