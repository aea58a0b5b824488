"""Rooms, with their phones, questions, votes and the stories that were sent in."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _required(name: str, kind: type[sa.types.TypeEngine]) -> sa.Column:
    return sa.Column(name, kind, nullable=False)


def _parent(name: str, **options: bool) -> sa.Column:
    key = sa.ForeignKey(f"review_{name}s.id", ondelete="CASCADE")
    return sa.Column(f"{name}_id", sa.Integer, key, nullable=False, **options)  # type: ignore[arg-type]


def _numbered(name: str, *parts: sa.schema.SchemaItem) -> None:
    key = sa.Column("id", sa.Integer, primary_key=True)
    op.create_table(f"review_{name}", key, *parts, sqlite_autoincrement=True)


def upgrade() -> None:
    _numbered(
        "rooms",
        _required("title", sa.Text),
        sa.Column("code", sa.Text, nullable=False, unique=True),
        sa.Column("audience_token", sa.Text),
        sa.Column("lecturer_token", sa.Text),
        _required("version", sa.Integer),
        _required("heading", sa.Text),
        sa.Column("showing", sa.Integer),
        _required("inviting", sa.Boolean),
        _required("created_at", sa.DateTime),
        sa.Column("closed_at", sa.DateTime),
    )
    _numbered(
        "phones",
        _parent("room"),
        _required("digest", sa.Text),
        sa.UniqueConstraint("room_id", "digest"),
    )
    _numbered(
        "questions",
        _parent("room"),
        _required("digest", sa.Text),
        _required("plot", sa.JSON),
        _required("endings", sa.JSON),
        sa.Column("label", sa.Integer),
        _required("checkpoint", sa.Text),
        _required("margin", sa.Double),
        _required("stage", sa.Integer),
        sa.UniqueConstraint("room_id", "digest"),
    )
    op.create_table(
        "review_votes",
        _parent("question", primary_key=True),
        _parent("phone", primary_key=True, index=True),
        _required("answer", sa.Text),
        _required("voted_at", sa.DateTime),
    )
    _numbered(
        "submissions",
        _parent("room", index=True),
        _parent("phone", index=True),
        _required("plot", sa.JSON),
        _required("endings", sa.JSON),
        _required("label", sa.Integer),
        _required("sent_at", sa.DateTime),
        sa.Column("picked_at", sa.DateTime),
    )
