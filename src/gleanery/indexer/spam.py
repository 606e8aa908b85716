"""Add to each page's spam findings what only the whole corpus or the operator knows."""

import numpy as np

from gleanery.index.arrays import isin
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus
from gleanery.indexer.links import PartitionedLinks
from gleanery.spam.farms import link_farms
from gleanery.spam.findings import Finding
from gleanery.spam.planted import settle_planted_posts


def find_spam(corpus: Corpus, links: PartitionedLinks, config: BuildConfig) -> dict[int, tuple[Finding, ...]]:
    """Most pages have no findings, and are left out."""
    if not len(corpus):
        return {}
    suspects, host_of = np.flatnonzero(isin(corpus.keys, list(corpus.findings))), corpus.columns["host"]
    sites = [f"https://{corpus.hosts[host]}/" for host in host_of[suspects].tolist()]
    noted = [corpus.findings[key] for key in corpus.keys[suspects].tolist()]
    findings = dict(zip(suspects.tolist(), settle_planted_posts(sites, noted, _subjects(config)), strict=True))
    for page, finding in link_farms(corpus.hosts, host_of, links.pairs).items():
        findings[page] = (*findings.get(page, ()), finding)
    for page in corpus.numbers(config.options.spam):
        findings[page] = (Finding("operator", 1.0, "listed in build.spam"),)
    for page in corpus.numbers(config.options.not_spam):
        findings[page] = ()
    return findings


def _subjects(config: BuildConfig) -> str:
    return "\n".join(f"{topic.name} {topic.description}" for topic in config.topics)
