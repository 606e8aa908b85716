"""Load the topics that the settings describe, with the operator's marks on them."""

from gleanery import urls
from gleanery.settings.schema import Settings
from gleanery.store.folder import Folder
from gleanery.topic.definition import Mark, Topic, load_topics


def topics_and_marks(folder: Folder, settings: Settings) -> tuple[tuple[Topic, ...], tuple[Mark, ...]]:
    topics = load_topics(settings.topics, folder.root)
    names = {"", *(topic.name for topic in topics)}
    # A mark on a topic that has since been replaced says nothing of the others.
    marks = (
        Mark(urls.typed(mark.url) or mark.url, mark.on_topic, mark.topic)
        for mark in settings.marks
        if mark.topic in names
    )
    return topics, tuple(marks)
