"""Add to each page's spam findings what only the whole corpus or the operator knows."""

from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus
from gleanery.indexer.links import LinkGraph
from gleanery.spam.farms import link_farms
from gleanery.spam.findings import BLATANT, Finding
from gleanery.spam.planted import settle_planted_posts


def find_spam(corpus: Corpus, links: LinkGraph, config: BuildConfig) -> list[tuple[Finding, ...]]:
    findings = settle_planted_posts(corpus.urls, [facts.findings for facts in corpus.facts], _subjects(config))
    for page, finding in link_farms(corpus.urls, links.sources, links.targets).items():
        findings[page] += (finding,)
    for page, key in enumerate(corpus.keys):
        if (cloaked := corpus.histories.by_url[key].cloaked) and cloaked.summary.rejection:
            findings[page] += (Finding("cloaking", BLATANT, cloaked.summary.rejection.detail),)
    for page in corpus.numbers(config.options.spam):
        findings[page] = (Finding("operator", 1.0, "listed in build.spam"),)
    for page in corpus.numbers(config.options.not_spam):
        findings[page] = ()
    return findings


def _subjects(config: BuildConfig) -> str:
    return "\n".join(f"{topic.name} {topic.description}" for topic in config.topics)
