"""`anytime`: a solution at once, shorter ones as time allows, and a proven lower bound."""
