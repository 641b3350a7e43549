"""Let a persona have a picture for each emotion."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "avatars",
        sa.Column("server_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("emotion", sa.Text(), primary_key=True),
        sa.Column("picture", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["server_id", "key"], ["personas.server_id", "personas.key"], ondelete="CASCADE"),
    )
