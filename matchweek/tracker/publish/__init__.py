"""Reading the report's contents from the database, publishing the site and sending the email."""
