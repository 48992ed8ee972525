"""Looking up leagues, seasons and clubs, and the queries that need no model."""
