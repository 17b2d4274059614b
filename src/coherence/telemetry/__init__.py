"""Two kinds of event, for an endpoint of the user's choice. Off unless a person turns it on."""
