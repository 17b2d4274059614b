"""Which commands a shell line would run, and which paths they would touch. Runs nothing."""
