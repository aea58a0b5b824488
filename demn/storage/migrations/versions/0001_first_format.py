"""Sets, their stories, the model's verdicts, annotators and judgments."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _link(name: str, table: str, *, key: bool = False, index: bool = False) -> sa.Column:
    parent = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.Integer, parent, nullable=False, primary_key=key, index=index)


def _required(**types: type[sa.types.TypeEngine]) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def _optional(**types: type[sa.types.TypeEngine]) -> list[sa.Column]:
    return [sa.Column(name, kind) for name, kind in types.items()]


def _numbered(name: str, *parts: sa.schema.SchemaItem) -> None:
    key = sa.Column("id", sa.Integer, primary_key=True)
    op.create_table(name, key, *parts, sqlite_autoincrement=True)


def upgrade() -> None:
    _numbered(
        "review_sets",
        *_required(title=sa.Text, source=sa.Text, guidelines=sa.Text, per_story=sa.Integer),
        *_required(reveal=sa.Text, checkpoint=sa.Text, created_at=sa.DateTime),
        *_optional(invitation=sa.Text),
    )
    _numbered(
        "review_stories",
        _link("set_id", "review_sets"),
        *_required(number=sa.Integer, name=sa.Text, plot=sa.JSON, endings=sa.JSON, extras=sa.JSON),
        *_optional(label=sa.Integer, ruling=sa.Text),
        sa.UniqueConstraint("set_id", "number"),
    )
    op.create_table(
        "review_verdicts",
        _link("story_id", "review_stories", key=True),
        *_required(identity=sa.Text, margin=sa.Double),
        *_optional(views=sa.LargeBinary),
    )
    _numbered(
        "review_annotators",
        _link("set_id", "review_sets", index=True),
        *_required(name=sa.Text, joined_at=sa.DateTime),
        *_optional(token_digest=sa.Text),
    )
    op.create_table(
        "review_judgments",
        _link("annotator_id", "review_annotators", key=True),
        _link("story_id", "review_stories", key=True, index=True),
        *_required(turn=sa.Integer, swapped=sa.Boolean, state=sa.Text, excluded=sa.Boolean),
        *_optional(blind=sa.Text, judged_at=sa.DateTime, revealed_at=sa.DateTime, revised=sa.Text),
        *_optional(model_right=sa.Boolean, highlights_sensible=sa.Boolean, cause=sa.Text),
        *_required(note=sa.Text),
    )
