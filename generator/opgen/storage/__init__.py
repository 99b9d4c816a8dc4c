"""Changing an operator's folder without losing anything: its record, merges, backups and the journal."""
