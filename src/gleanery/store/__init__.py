"""What is on disk, and what remains of it after a crash?

`folder.Folder` names the parts of a project. `archive` holds the truth as WARC files, in the format of `warc`;
`snapshots` publishes builds, and `database` opens the SQLite files.
"""
