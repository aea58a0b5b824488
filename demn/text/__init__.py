"""Stories as typed, and as sentences and tagged words."""
