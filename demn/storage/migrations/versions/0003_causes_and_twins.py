"""Each set's own causes, and the twins that annotators write."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_CAUSES_SO_FAR = """\
The endings' wording
A detail of the plot
Common sense
Negation
Unknown words
An unclear story
Something else"""


def _parent(name: str, table: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"review_{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.Integer, key, primary_key=True)


def upgrade() -> None:
    op.add_column("review_sets", sa.Column("causes", sa.Text, nullable=False, server_default=""))
    op.execute(sa.text("UPDATE review_sets SET causes = :causes").bindparams(causes=_CAUSES_SO_FAR))
    op.create_table(
        "review_twins",
        _parent("story_id", "stories"),
        _parent("annotator_id", "annotators"),
        sa.Column("plot", sa.JSON, nullable=False),
        sa.Column("answer", sa.Integer, nullable=False),
        sa.Column("accepted", sa.Boolean),
    )
