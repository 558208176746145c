"""What has run on a branch as it is now, from the stored sessions that worked on it."""
