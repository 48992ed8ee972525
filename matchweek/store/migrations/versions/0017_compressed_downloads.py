"""Each listing's downloaded claims as one compressed row, in place of a row for each."""

import json

import sqlalchemy as sa
import zstandard
from alembic import op

revision = "0017"
down_revision = "0016"

_KEY = ("league", "season", "source", "rolling")
_DOWNLOADED = "FROM claim WHERE NOT imported AND source != 'user'"


def upgrade() -> None:
    op.create_table(
        "downloaded_claims",
        sa.Column("league", sa.String(), nullable=False),
        sa.Column("season", sa.Integer(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("rolling", sa.Boolean(), nullable=False),
        sa.Column("last_result", sa.Date(), nullable=True),
        sa.Column("claims", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint(*_KEY, name="pk_downloaded_claims"),
    )
    sql = op.get_bind().exec_driver_sql
    compressor = zstandard.ZstdCompressor(write_checksum=True)
    key = ", ".join(_KEY)
    listings = sql(f"SELECT {key}, max(iif(home_goals NOT NULL, date, NULL)) {_DOWNLOADED} GROUP BY {key}").all()
    for *listing, last_result in listings:
        rows = sql(f"SELECT * {_DOWNLOADED} AND ({key}) = (?, ?, ?, ?) ORDER BY id", tuple(listing))
        filled = {}
        for name, cells in zip(rows.keys(), zip(*rows.all(), strict=True), strict=True):
            if name not in (*_KEY, "id", "imported") and cells.count(None) < len(cells):
                filled[name] = cells
        claims = compressor.compress(json.dumps(filled, separators=(",", ":")).encode())
        sql("INSERT INTO downloaded_claims VALUES (?, ?, ?, ?, ?, ?)", (*listing, last_result, claims))
    sql(f"DELETE {_DOWNLOADED}")
