"""What does this capture say? Read `pages.extract` first."""
