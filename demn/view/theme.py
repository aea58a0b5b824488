"""The colours of segments and endings: Okabe and Ito's, shifted to hold on both backgrounds."""

COLOURS = {
    "exposition": "#12a37f",
    "climax": "#cc79a7",
    "option": "#8a90a0",
    "e1": "#2f86d0",
    "e2": "#e0761b",
}
GREY = COLOURS["option"]
# Style sheets and scripts know them as --exposition, --e1 and so on, inside components too.
STYLE = f"<style>:root {{ {' '.join(f'--{k}: {v};' for k, v in COLOURS.items())} }}</style>"
