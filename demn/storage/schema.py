"""The tables as they are today. A change here needs a migration in `migrations/versions`.

Every stored answer and margin refers to the endings in the file's order.
"""

from functools import partial

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
)
from sqlalchemy.schema import SchemaItem

from demn.storage.columns import link

metadata = MetaData()
_required = partial(Column, nullable=False)


def _numbered(name: str, *parts: SchemaItem) -> Table:
    """No id is ever used twice, so an old link cannot open a newer row."""
    key = Column("id", Integer, primary_key=True)
    return Table(name, metadata, key, *parts, sqlite_autoincrement=True)


sets = _numbered(
    "review_sets",
    _required("title", Text),
    _required("source", Text),
    _required("guidelines", Text),
    _required("per_story", Integer),
    _required("reveal", Text),
    _required("checkpoint", Text),
    Column("invitation", Text),  # not hashed, so that the owner can copy it again
    _required("created_at", DateTime),
    _required("causes", Text, server_default=""),  # one to a line
)

stories = _numbered(
    "review_stories",
    link("set_id", "review_sets"),
    _required("number", Integer),  # within the set, from 1
    _required("name", Text),  # the file's id, which may repeat
    _required("plot", JSON),
    _required("endings", JSON),
    Column("label", Integer),
    _required("extras", JSON),
    Column("ruling", Text),  # the owner's answer
    UniqueConstraint("set_id", "number"),
)

# Written once, and never changed.
verdicts = Table(
    "review_verdicts",
    metadata,
    link("story_id", "review_stories", primary_key=True),
    _required("identity", Text),
    _required("margin", Double),
    Column("views", LargeBinary),  # zlib of JSON: what is shown, in each order of the endings
)

annotators = _numbered(
    "review_annotators",
    link("set_id", "review_sets", index=True),
    _required("name", Text),
    Column("token_digest", Text),  # none once the link is revoked
    _required("joined_at", DateTime),
)

# A row appears when a story is first handed to an annotator, and so fixes their order of endings.
judgments = Table(
    "review_judgments",
    metadata,
    link("annotator_id", "review_annotators", primary_key=True),
    link("story_id", "review_stories", primary_key=True, index=True),
    _required("turn", Integer),  # its place in the annotator's sequence
    _required("swapped", Boolean),
    _required("state", Text),
    # Which of the annotator's exclusions set it aside, from 1. It counts while this is 0.
    _required("exclusion", Integer, server_default="0"),
    Column("blind", Text),
    Column("judged_at", DateTime),
    Column("revealed_at", DateTime),
    Column("revised", Text),
    Column("model_right", Boolean),
    Column("highlights_sensible", Boolean),
    Column("cause", Text),
    _required("note", Text),
    _required("passed", Boolean, server_default=false()),  # Next, on its verdict
)

# An annotator's change to a story's plot, which makes the other ending right.
twins = Table(
    "review_twins",
    metadata,
    link("story_id", "review_stories", primary_key=True),
    link("annotator_id", "review_annotators", primary_key=True),
    _required("plot", JSON),
    _required("answer", Integer),
    Column("accepted", Boolean),  # by the owner; none until they have decided
)

# The owner's cookies that no longer count, kept until they would have expired.
sign_outs = Table(
    "review_sign_outs",
    metadata,
    Column("digest", Text, primary_key=True),
    _required("expiry", BigInteger),  # Unix time
)

rooms = _numbered(
    "review_rooms",
    _required("title", Text),
    _required("code", Text, unique=True),
    Column("audience_token", Text),  # what a phone gets for the code
    Column("lecturer_token", Text),  # not hashed, so that the owner can take the room up again
    _required("version", Integer),  # counts the changes that phones should hear of
    _required("heading", Text),  # of the slide that is up
    Column("showing", Integer),  # that slide's question
    _required("inviting", Boolean),  # whether that slide asks for stories
    _required("created_at", DateTime),
    Column("closed_at", DateTime),
)

phones = _numbered(
    "review_phones",
    link("room_id", "review_rooms"),
    _required("digest", Text),  # of the browser's secret and the room's token
    UniqueConstraint("room_id", "digest"),
)

questions = _numbered(
    "review_questions",
    link("room_id", "review_rooms"),
    _required("digest", Text),  # of the story's text
    _required("plot", JSON),
    _required("endings", JSON),
    Column("label", Integer),
    _required("checkpoint", Text),
    _required("margin", Double),
    _required("stage", Integer),
    UniqueConstraint("room_id", "digest"),
)

votes = Table(
    "review_votes",
    metadata,
    link("question_id", "review_questions", primary_key=True),
    link("phone_id", "review_phones", primary_key=True, index=True),
    _required("answer", Text),
    _required("voted_at", DateTime),
)

submissions = _numbered(
    "review_submissions",
    link("room_id", "review_rooms", index=True),
    link("phone_id", "review_phones", index=True),
    _required("plot", JSON),
    _required("endings", JSON),
    _required("label", Integer),
    _required("sent_at", DateTime),
    Column("picked_at", DateTime),
)
