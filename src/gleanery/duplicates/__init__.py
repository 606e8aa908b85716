"""Which pages repeat another, and which one of each group should be kept?

Read `sketches.sketch`, which sums a page up once, and then `groups.group`, which decides for a whole collection.
`siblings` holds the exceptions: pages that read alike and are still not copies.
"""
