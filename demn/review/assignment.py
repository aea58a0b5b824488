"""Handing stories to annotators. Callers hold the lock on the set."""

import secrets
from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, func, insert, select, update

from demn.review.constants import HELD, JUDGED, RELEASED
from demn.storage.schema import judgments, sets, stories

# Conditions, with the annotator's id as `me`. Statements are built once, as they run per answer.
MINE = judgments.c.annotator_id == bindparam("me")
MY_STORY = MINE & (judgments.c.story_id == bindparam("story"))
# Stories that they have not judged or skipped, and do not hold.
NEW_TO_ME = ~(
    select(judgments.c.turn)
    .where(MINE, judgments.c.story_id == stories.c.id, judgments.c.state != RELEASED)
    .exists()
)
_seats = judgments.alias()
# Stories that fewer than `per_story` people have judged or have in hand.
WANTING = bindparam("per_story") > (
    select(func.count())
    .where(_seats.c.story_id == stories.c.id, _seats.c.exclusion == 0)
    .where((_seats.c.state == HELD) | (_seats.c.state == JUDGED))
    .scalar_subquery()
)
CHANGE = update(judgments).where(MY_STORY)
_LAST_TURN = select(func.max(judgments.c.turn)).where(MINE)
_SEEN_AT_THE_END = (
    select(judgments.c.turn)
    .select_from(judgments.join(stories).join(sets))
    .where(MINE, judgments.c.revealed_at.is_not(None), sets.c.reveal == "end")
    .limit(1)
)
_FIRST_TIME = insert(judgments).values(note="")


def has_finished(connection: Connection, annotator: int) -> bool:
    """Whether they have seen a verdict that is shown at the end. No later answer would be blind."""
    return connection.execute(_SEEN_AT_THE_END, {"me": annotator}).first() is not None


def hand(connection: Connection, annotator: int, story_ids: Sequence[int]) -> None:
    """Puts stories at the back of a queue. One that was there before keeps its order of endings."""
    last = connection.scalar(_LAST_TURN, {"me": annotator}) or 0
    for turn, story in enumerate(story_ids, last + 1):
        held = {"state": HELD, "turn": turn}
        if not connection.execute(CHANGE, {"me": annotator, "story": story, **held}).rowcount:
            swapped = bool(secrets.randbits(1))
            row = {"annotator_id": annotator, "story_id": story, "swapped": swapped, **held}
            connection.execute(_FIRST_TIME, row)


def release(connection: Connection, annotator: int) -> list[int]:
    """Takes back the stories in an annotator's hand."""
    held = (judgments.c.annotator_id == annotator) & (judgments.c.state == HELD)
    taken = update(judgments).where(held).values(state=RELEASED).returning(judgments.c.story_id)
    return sorted(connection.scalars(taken))
