"""Conditional requests, the last day in each download, kinds of problem, and the calendar's earlier event ids."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name in ("scope", "etag", "last_modified"):
        op.add_column("download", sa.Column(name, sa.String(), nullable=True))
    op.add_column("download", sa.Column("last_day", sa.Date(), nullable=True))

    op.add_column("problem", sa.Column("kind", sa.String(), nullable=False, server_default="set aside"))
    op.execute("UPDATE problem SET kind = 'unsure name' WHERE origin GLOB 'held *'")

    op.create_table(
        "numbered_event",
        sa.Column("match_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("match_id", name="pk_numbered_event"),
    )
    # The calendars showed up to eleven days back and four weeks ahead, and were rendered within a week of an issue.
    op.execute(
        """INSERT INTO numbered_event
           SELECT DISTINCT m.id FROM league_match m,
               (SELECT published_at FROM issue ORDER BY published_at DESC LIMIT 2) AS latest
           WHERE m.date BETWEEN date(published_at, '-14 days') AND date(published_at, '+36 days')"""
    )
