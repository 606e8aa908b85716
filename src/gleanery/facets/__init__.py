"""Which filters does a site already offer, and which pages does each hold?"""
