"""Zero-aware additive pattern databases, at one bit an entry."""
