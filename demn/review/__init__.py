"""Review sets, blind judgments and agreement. docs/review.md describes them."""
