"""The paper's settings, figures and claims. Every figure is one that its text gives."""

from typing import NamedTuple

FULL, ENSEMBLE = "full", "ensemble"


class Setting(NamedTuple):
    title: str
    changes: tuple[str, ...] = ()  # to the `paper` recipe, as `demn train --set` takes them
    paper: float | None = None  # its test accuracy
    derived: bool = False  # worked out from a drop that the text gives


_NO_EXPOSITION = ("deem=false", "deeav=false")
_UNDISTILLED = "distillation=false"

SETTINGS = {
    FULL: Setting("Full model", paper=0.801),
    ENSEMBLE: Setting("Ensemble of its seeds", paper=0.812),
    "whole-plot": Setting("Whole plot as one text", ("match=plot",)),
    "no-interaction": Setting("Climax, no word matching", (*_NO_EXPOSITION, "interaction=false")),
    "option-climax": Setting("Option-climax", _NO_EXPOSITION, 0.778),
    "endings-only": Setting("Endings only", ("match=nothing",)),
    "no-deem": Setting("No DEEM", ("deem=false",), 0.785, derived=True),
    "no-deeav": Setting("No DEEAV", ("deeav=false",), 0.788, derived=True),
    "undistilled": Setting("Undistilled", (_UNDISTILLED,), 0.793),
    "undistilled-no-deem": Setting(
        "Undistilled, no DEEM", (_UNDISTILLED, "deem=false"), 0.788, derived=True
    ),
    "undistilled-no-deeav": Setting(
        "Undistilled, no DEEAV", (_UNDISTILLED, "deeav=false"), 0.786, derived=True
    ),
    "no-aware-climax": Setting("Distilled without the climax", ("aware_climax=false",), 0.797),
    "no-aware-option": Setting("Distilled without the ending", ("aware_option=false",), 0.789),
    "no-aware-both": Setting(
        "Distilled without either", ("aware_climax=false", "aware_option=false"), 0.786
    ),
    "cs": Setting("No product (cs)", ('views=["concatenation","difference"]',)),
    "cm": Setting("No difference (cm)", ('views=["concatenation","product"]',)),
    "sm": Setting("No concatenation (sm)", ('views=["difference","product"]',)),
    "no-relations": Setting("No relations", ("relations=false",)),
    "no-tags": Setting("No POS or NER", ("tags=false",)),
}
TRAINED = tuple(name for name in SETTINGS if name != ENSEMBLE)
CURVES = {FULL: "csm", "cs": "cs", "cm": "cm", "sm": "sm"}  # Figure 4, by the paper's labels

# Where each setting is shown. The full model is Figure 1's fourth strategy.
GROUPS = {
    "DEMN": (FULL, ENSEMBLE),
    "Other strategies (Figure 1)": (
        "whole-plot",
        "no-interaction",
        "option-climax",
        "endings-only",
    ),
    "Using the exposition (Table 3)": (
        "no-deem",
        "no-deeav",
        "undistilled",
        "undistilled-no-deem",
        "undistilled-no-deeav",
    ),
    "Ways of distilling (Table 4)": ("no-aware-climax", "no-aware-option", "no-aware-both"),
    "Matching features (Figure 4)": ("cs", "cm", "sm"),
    "Inputs": ("no-relations", "no-tags"),
}

BASELINES = {  # Table 2
    "Memory Chains (Liu et al. 2018)": 0.785,
    "HCM (Chaturvedi et al. 2017)": 0.776,
    "val-LS-skip (Srinivasan et al. 2018)": 0.765,
    "MSAP (Schwartz et al. 2017)": 0.752,
    "HIER&ATT (Cai et al. 2017)": 0.747,
    "DSSM (Mostafazadeh et al. 2016)": 0.585,
}


class Claim(NamedTuple):
    """That one setting scores higher than another."""

    text: str
    better: str
    worse: str
    ours: bool = False  # a question of our own, which the paper does not answer

    @property
    def subject(self) -> str:
        """The setting that is there to test it."""
        return self.better if self.worse == FULL else self.worse

    @property
    def gap(self) -> float | None:
        """In the paper, where it gives both figures."""
        better, worse = SETTINGS[self.better].paper, SETTINGS[self.worse].paper
        return None if better is None or worse is None else round(better - worse, 3)


CLAIMS = (
    Claim("An ensemble beats a single model", ENSEMBLE, FULL),
    Claim("Reading the exposition helps", FULL, "option-climax"),
    Claim("It helps to split the plot in two", FULL, "whole-plot"),
    Claim("Matching word by word helps", "option-climax", "no-interaction"),
    Claim("DEEM helps", FULL, "no-deem"),
    Claim("DEEAV helps", FULL, "no-deeav"),
    Claim("DEEM matters more than DEEAV", "no-deeav", "no-deem"),
    Claim("Distilling the exposition helps", FULL, "undistilled"),
    Claim("Without distilling, DEEM still helps", "undistilled", "undistilled-no-deem"),
    Claim("Without distilling, DEEAV still helps", "undistilled", "undistilled-no-deeav"),
    Claim("Distilling needs the climax", FULL, "no-aware-climax"),
    Claim("Distilling needs the ending", FULL, "no-aware-option"),
    Claim("Distilling needs one or the other", FULL, "no-aware-both"),
    Claim("The product feature helps", FULL, "cs"),
    # The paper finds these two curves "very close", and says nothing of the rest.
    Claim("The difference feature helps", FULL, "cm", ours=True),
    Claim("The concatenation feature helps", FULL, "sm", ours=True),
    Claim("Reading the plot at all helps", FULL, "endings-only", ours=True),
    Claim("ConceptNet's relations help", FULL, "no-relations", ours=True),
    Claim("POS and NER tags help", FULL, "no-tags", ours=True),
)
