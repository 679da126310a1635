# The config of the container. Saving it reloads sorter. docs/config.md has every key.

incoming: $INCOMING       # Both are set in .env, and mounted by compose.yaml.
destination: $SORTED
categories:               # More folders, named in words, such as [receipts, pets, flowers/roses].
