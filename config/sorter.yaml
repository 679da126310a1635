# sorter's defaults. Copy this file to ~/.config/sorter/config.yaml and change what you like.
# Every key is optional. Relative paths start at the folder that holds the file.

incoming: [~/Pictures/incoming]   # one path or a list; subfolders included
destination: ~/Pictures/sorted    # holds flowers/ and noflowers/
weights: default                  # default, hue, or the path of a weights file
threshold: 0.2                    # a photo is a flower when its deviation is at most this
categories:                       # more folders, named in words, such as [receipts, pets, flowers/roses]
action:                           # move, copy, link, symlink or tag; empty: move, but copy out of synced or catalogued folders
layout: "{label}/{folder}"        # the folders in the destination; also {year} {month} {day} {source}
only:                             # such as [flowers]: photos of other labels stay where they are
exclude:                          # gitignore patterns, such as [Trash/, "*.gif"]
settle_seconds: 2                 # quiet time before a file is touched

state:                            # the journal's folder; empty: ~/.local/state/sorter
workers:                          # empty: one for each processor that sorter may use
pretrained:                       # a folder with the pretrained networks; empty: download them
