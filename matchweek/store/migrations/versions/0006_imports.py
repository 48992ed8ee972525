"""Each import as a batch of its own, and which clubs the latest downloads listed."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def _listing_columns() -> list[sa.schema.SchemaItem]:
    return [
        sa.Column("league", sa.String(), nullable=False),
        sa.Column("season", sa.Integer(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("rolling", sa.Boolean(), nullable=False),
    ]


def upgrade() -> None:
    op.create_table(
        "import_batch",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("file", sa.String(), nullable=False),
        sa.Column("imported_at", sa.DateTime(), nullable=False),
        sa.Column("results", sa.Integer(), nullable=False),
        sa.Column("fixtures", sa.Integer(), nullable=False),
        sa.Column("player_ratings", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_import_batch"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "imported_listing",
        *_listing_columns(),
        sa.Column("import_id", sa.Integer(), nullable=False),
        sa.Column("claim_ids", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["import_id"], ["import_batch.id"], name="fk_imported_listing_import_id"),
        sa.PrimaryKeyConstraint("league", "season", "source", "rolling", "import_id", name="pk_imported_listing"),
    )
    op.create_table(
        "downloaded_listing",
        *_listing_columns(),
        sa.Column("after_import", sa.Integer(), nullable=False),
        sa.Column("latest_names", sa.String()),
        sa.Column("last_two_names", sa.String()),
        sa.PrimaryKeyConstraint("league", "season", "source", "rolling", name="pk_downloaded_listing"),
    )
    op.add_column("claim", sa.Column("bookmakers", sa.Integer()))

    # Of earlier imports only the results that filled a source's gaps were marked. They become the first batch, and
    # the rest stay with their source's downloads.
    op.execute("ALTER TABLE claim RENAME COLUMN supplement TO imported")
    op.execute(
        """INSERT INTO import_batch (id, file, imported_at, results, fixtures, player_ratings)
           SELECT 1, 'short files imported before the upgrade', datetime('now') || '.000000', total, 0, 0
           FROM (SELECT count(*) AS total FROM claim WHERE imported) WHERE total"""
    )
    op.execute(
        """INSERT INTO imported_listing (league, season, source, rolling, import_id, claim_ids)
           SELECT league, season, source, rolling, 1, json_group_array(id) FROM claim WHERE imported
           GROUP BY league, season, source, rolling"""
    )

    op.add_column("squad", sa.Column("import_id", sa.Integer(), nullable=False, server_default="0"))
    for table, key in (("line_up", ["date", "league", "club"]), ("player_rating", ["player", "date"])):
        with op.batch_alter_table(table) as batch:
            batch.add_column(sa.Column("import_id", sa.Integer(), nullable=False, server_default="0"))
            batch.drop_constraint(f"pk_{table}", type_="primary")
            batch.create_primary_key(f"pk_{table}", [*key, "import_id"])
