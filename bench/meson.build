# The herald program.
