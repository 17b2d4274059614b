"""What happens at each moment of an agent's session."""
