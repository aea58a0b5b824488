"""Numbered exclusions, whether an annotator has moved on from a verdict, and sign-outs."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name, kind, default in ("exclusion", sa.Integer, "0"), ("passed", sa.Boolean, sa.false()):
        column = sa.Column(name, kind, nullable=False, server_default=default)
        op.add_column("review_judgments", column)
    op.execute("UPDATE review_judgments SET exclusion = 1 WHERE excluded")
    op.execute("UPDATE review_judgments SET passed = (revealed_at IS NOT NULL)")
    op.drop_column("review_judgments", "excluded")
    op.create_table(
        "review_sign_outs",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("expiry", sa.BigInteger, nullable=False),
    )
