"""An explanation as people see it: its sentences, its data for the pictures, and a whole page."""
