"""Which sponsors' links go beside a search, and what does each sponsor owe?

Read `agency.Agency` first. It checks an `adverts.Advert`, gives each showing a signed token (`impressions`), and
takes each click to the `ledger`, where one transaction decides whether it is billed. Nothing here touches ranking.
"""
