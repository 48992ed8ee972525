"""The report's contents, the site and the email."""
