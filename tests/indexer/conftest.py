import pytest

from gleanery.indexer import pipeline


@pytest.fixture
def workloads(monkeypatch):
    """The size of each build's corpus, or None for a full build. Even a small project gets updates."""
    sizes, decide = [], pipeline.decide

    def watched(work, *arguments, **options):
        sizes.append(len(work.corpus) if work.baseline else None)
        return decide(work, *arguments, **options)

    monkeypatch.setattr(pipeline, "FEW_PAGES", 0)
    monkeypatch.setattr(pipeline, "decide", watched)
    return sizes
