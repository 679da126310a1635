"""From a picture to a verdict: first stages, second stage, weights files and training."""
