"""Link mentions in text to the entries of any dictionary."""
