"""Facts: the only way that a session changes, and what the journal stores.

A fact holds a conclusion, and `apply` only files it. So recovery never decides again, and new rules cannot change old
decisions. Class and field names are part of the stored format.
"""
