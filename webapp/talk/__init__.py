"""Talk: slides on the model's live numbers, and a room of phones that votes on them."""
