"""The journal's tables. `records` and `plans` explain the states and purposes.

A journal whose tables differ from these by one character counts as damaged. So for any change
within the quotes, raise VERSION and add a migration.
"""

VERSION = 3

TABLES = {
    "shots": """(
    id INTEGER PRIMARY KEY,
    state TEXT NOT NULL,
    filed_at REAL NOT NULL,
    destination TEXT NOT NULL,
    label TEXT NOT NULL,
    verdict TEXT NOT NULL,
    deviation REAL NOT NULL,
    certainty REAL NOT NULL,
    corrected_at REAL,
    action TEXT NOT NULL,     -- from here to the date is its route
    layout TEXT NOT NULL,
    only TEXT NOT NULL,       -- labels, joined by a double slash
    source TEXT NOT NULL,
    folder TEXT NOT NULL,
    date TEXT NOT NULL,
    is_in_place INTEGER NOT NULL
)""",
    # The rest of a shot's analysis, apart so that counting shots need not read it.
    "analyses": """(
    shot INTEGER PRIMARY KEY,
    taken_at TEXT,
    model TEXT NOT NULL,
    evidence TEXT NOT NULL,
    embedding_kind TEXT NOT NULL,
    embedding BLOB NOT NULL
)""",
    "files": """(
    id INTEGER PRIMARY KEY,
    shot INTEGER NOT NULL,
    is_photo INTEGER NOT NULL,
    path TEXT NOT NULL,
    origin TEXT NOT NULL,
    signature TEXT NOT NULL,  -- size, mtime and ctime in nanoseconds, and inode
    was_there INTEGER NOT NULL,
    rewrite TEXT NOT NULL,
    family TEXT NOT NULL,     -- the origin's folder and key
    cut_family TEXT,          -- the same for a long name as Takeout cuts it
    original TEXT,            -- if that stays: its size, mtime and inode when it was filed
    checksum INTEGER
)""",
    # A move and its steps are written and synced before any file is touched.
    "moves": """(
    id INTEGER PRIMARY KEY,
    shot INTEGER NOT NULL,
    state TEXT NOT NULL,      -- planned, done, undone, or skipped by undo
    purpose TEXT NOT NULL,
    batch INTEGER NOT NULL,
    at REAL NOT NULL,
    label TEXT NOT NULL,
    undoes INTEGER,
    changes INTEGER NOT NULL, -- how many of its steps change anything
    is_corrected INTEGER NOT NULL,
    route TEXT,               -- JSON; a new shot's is in its own row
    earlier TEXT              -- JSON; what undo restores, short of unsorting the shot
)""",
    "steps": """(
    move INTEGER NOT NULL,
    position INTEGER NOT NULL,
    action TEXT NOT NULL,
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    signature TEXT NOT NULL,
    duplicate INTEGER NOT NULL,
    token TEXT NOT NULL,
    old_link TEXT NOT NULL,
    is_outdated INTEGER NOT NULL,
    PRIMARY KEY (move, position)
) WITHOUT ROWID""",
    # What `tag` steps do to sidecars. The bytes are compressed with zlib.
    "rewrites": """(
    token TEXT PRIMARY KEY,
    keyword TEXT NOT NULL,
    previous BLOB,
    untagged BLOB,
    content BLOB
)""",
    "notes": """(
    path TEXT PRIMARY KEY,
    reason TEXT NOT NULL,
    detail TEXT NOT NULL,
    signature TEXT NOT NULL,
    checksum INTEGER,
    identity TEXT             -- of a file that undo has put back: size, mtime and inode
)""",
    "mounts": "(point TEXT PRIMARY KEY)",
    "layouts": "(destination TEXT, layout TEXT, PRIMARY KEY (destination, layout))",
    "facts": "(name TEXT PRIMARY KEY, value TEXT NOT NULL)",
}

INDEXES = {
    "shots_by_doubt": "shots (certainty) WHERE state = 'filed'",
    "shots_by_label": "shots (destination, label, deviation) WHERE state = 'filed'",
    "shots_in_place": "shots (destination, label) WHERE state = 'filed' AND is_in_place",
    "shots_with_symlinks": "shots (destination) WHERE action = 'symlink'",
    "files_by_shot": "files (shot)",
    "files_by_path": "files (path)",
    "files_by_family": "files (family)",
    "files_by_cut_family": "files (cut_family) WHERE cut_family IS NOT NULL",
    "files_by_original": "files (original) WHERE is_photo AND original IS NOT NULL",
    "moves_by_shot": "moves (shot)",
    "moves_by_batch": "moves (batch)",
    "moves_planned": "moves (id) WHERE state = 'planned'",
    "notes_by_reason": "notes (reason)",
    "notes_by_identity": "notes (identity) WHERE identity IS NOT NULL",
}

CREATE_TABLES = [f"CREATE TABLE {name} {columns}" for name, columns in TABLES.items()]
CREATE_INDEXES = [f"CREATE INDEX {name} ON {columns}" for name, columns in INDEXES.items()]
