"""The project's vocabulary: its concepts, the names it rejected, and the terms it lacks."""
