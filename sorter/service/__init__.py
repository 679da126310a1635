"""Finds photos, waits until they settle, judges them and has them filed."""
