"""How a checkpoint does on the model-written stories of the kinds that visitors type."""

from collections.abc import Sequence

from demn.data.visitor_stories import KINDS, VisitorStory
from demn.evaluation import measure, metrics
from demn.evaluation.slices import is_right
from demn.evaluation.summary import Report, summarise
from demn.inference.explain import endings_alone, predict
from demn.inference.predictor import Model
from demn.inference.results import Prediction
from demn.progress import track

SURE = 0.9


def evaluate(model: Model, stories: Sequence[VisitorStory]) -> Report:
    predictions = list(predict([model], track([each.story for each in stories], "scoring")))

    def of_kind(*starts: str) -> list[Prediction]:
        pairs = zip(predictions, stories, strict=True)
        return [prediction for prediction, each in pairs if each.kind.startswith(starts)]

    ordinary = of_kind(*KINDS)
    report = summarise(ordinary, model.checkpoint.trained_on)
    report["kinds"] = {kind: metrics.proportion(map(is_right, of_kind(kind))) for kind in KINDS}
    report["sure_and_wrong"] = metrics.proportion(_sure(p) and not is_right(p) for p in ordinary)
    report["sure_of_stereotype"] = metrics.proportion(map(_sure, of_kind("both-stereotype")))
    if model.checkpoint.config.fit:
        for said in "both", "neither":
            for name, some in (f"{said}_found", of_kind(said)), (f"{said}_of_ordinary", ordinary):
                report[name] = metrics.proportion([p.fitting == said for p in some])

    plain = [prediction.story for prediction in ordinary]
    margins = endings_alone([model], track(plain, "endings alone"))
    report["endings_alone"] = metrics.accuracy(margins, plain)
    return report | measure.support_deletions(model, plain)


def _sure(prediction: Prediction) -> bool:
    return max(prediction.probabilities) >= SURE
