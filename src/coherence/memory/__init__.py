"""What every agent starts with: the briefing, a handover, preferences, lessons and a map."""
