import contextlib
import os
import shutil
import sqlite3
import tarfile


def unpack(folder, path_columns, site, weights=None):
    """The site as the release left it, with the journal's paths pointed at this home."""

    def rehomed(stored):
        path = os.fsdecode(stored).replace("/srv/photos", str(site.home))
        return path if path.isascii() else os.fsencode(path)

    def with_link_rehomed(member, _):
        return member.replace(
            linkname=rehomed(member.linkname), uid=None, gid=None, uname=None, gname=None
        )

    with tarfile.open(folder / "photos.tar.gz") as archive:
        archive.extractall(site.home, filter=with_link_rehomed)
    shutil.copytree(folder / "state", site.state)
    with contextlib.closing(sqlite3.connect(site.state / "journal.sqlite")) as journal, journal:
        journal.create_function("rehomed", 1, rehomed)
        for table, columns in path_columns.items():
            changes = ", ".join(f"{column} = rehomed({column})" for column in columns)
            journal.execute(f"UPDATE {table} SET {changes}")
        # Unpacking gave the files new inodes and ctimes, by which notes know them.
        for (path,) in journal.execute("SELECT path FROM notes").fetchall():
            it = os.stat(path)
            signature = f"{it.st_size} {it.st_mtime_ns} {it.st_ctime_ns} {it.st_ino}"
            journal.execute("UPDATE notes SET signature = ? WHERE path = ?", (signature, path))
    site.configure(weights=weights or folder / "hue.safetensors")
    return site
