"""Delete the notes that packed several values into one string. They are caches, which a pass writes again as JSON."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.execute("DELETE FROM note WHERE name GLOB 'outlook *' OR name GLOB 'reconstructed *' OR name = 'model rejected'")
