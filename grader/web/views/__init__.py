"""The pages. Each takes the request and the person, whom `access.only` has admitted."""
