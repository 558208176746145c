"""The transcripts that hosts keep of their sessions, read as wire events and judged after the fact."""
