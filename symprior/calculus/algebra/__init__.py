"""Normal forms, derivatives and conditions."""
