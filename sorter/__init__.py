"""Sorts photos into folders by what they show."""
