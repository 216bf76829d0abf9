"""The truth about every world and job, in SQLite or PostgreSQL. Functions here run in their caller's transaction."""
