"""Small collections about everyday subjects, made up from seeded choices of sentences."""

import re
from random import Random

import numpy as np

from gleanery.embedding import default_embedding
from gleanery.records import Page
from gleanery.topic.assess import assess
from gleanery.topic.corpus import TopicCorpus
from gleanery.topic.features import topic_features

SENTENCES = {
    "bread": """
        Feed the sourdough starter with rye flour and water. Knead the dough until the gluten is smooth.
        Bake the loaf in a hot oven for a crisp crust. The yeast makes the bread rise overnight.
        Shape the baguette and let it proof. Wholemeal flour gives bread a denser crumb.
        A baker scores the loaf before baking. Steam in the oven helps the bread expand.
    """,
    "birds": """
        The heron nests in tall trees beside the lake. This small songbird has bright yellow plumage.
        Swallows migrate south in flocks each autumn. The female bird lays four eggs in the nest.
        Owls hunt at night on silent wings. Finches crack seeds with a strong beak.
        The chicks grow feathers and fledge in June. Many birds sing at dawn in spring.
    """,
    "linux": """
        Install the package and restart the systemd service. Edit the configuration file as the root user.
        The kernel loads the driver module at boot. Mount the partition and check the file system.
        Run the command in a Linux shell. The daemon writes errors to the system log.
        Open the port in the firewall for ssh. Update the boot loader after an upgrade.
    """,
    "football": """
        The striker scored twice in the second half. The referee gave a penalty after a late tackle.
        The club won the football league last season. The goalkeeper saved a free kick.
        Fans filled the stadium for the cup final. The coach picked a new midfielder for the match.
        The team lost away from home. The captain signed a contract with the club.
    """,
    "brot": """
        Der Sauerteig wird mit Roggenmehl und Wasser gefüttert. Den Teig kneten und über Nacht gehen lassen.
        Das Brot im heißen Ofen backen. Mit Hefe und Mehl wird das Brot locker.
        Beim Backen bekommt der Laib eine Kruste. Der Bäcker formt Brötchen aus dem Teig.
        Vollkornmehl macht das Brot saftig. Wir backen das Brot mit Sauerteig.
    """,
    "fussball": """
        Der Stürmer schoss zwei Tore in der zweiten Halbzeit. Der Schiedsrichter gab einen Elfmeter.
        Der Verein wurde Meister der Liga. Der Torwart hielt den Freistoß.
        Die Fans kamen zum Finale ins Stadion. Der Trainer stellte die Mannschaft um.
        Die Mannschaft verlor das Spiel. Der Kapitän bleibt beim Verein.
    """,
    "茶": """
        绿茶的茶叶在春天采摘. 泡茶的水温不宜太高. 乌龙茶是半发酵的茶叶. 红茶的茶汤香气浓郁.
        茶农在山上的茶园种植茶树. 用紫砂茶壶泡茶味道更好. 普洱茶可以存放多年. 茶叶经过杀青和揉捻.
    """,
    "足球": """
        前锋在下半场攻入两球. 裁判判罚了一个点球. 这家俱乐部获得联赛冠军. 守门员扑出了任意球.
        球迷来到体育场观看决赛. 教练调整了球队的阵容. 球队在客场输掉比赛. 队长和俱乐部续约.
    """,
}
LANGUAGES = {"brot": "de", "fussball": "de", "茶": "zh", "足球": "zh"}


def page(subject, number, host="a.example"):
    title, *text = Random(f"{subject}{number}").sample(re.findall(r"\w[^.]+", SENTENCES[subject]), 5)
    return Page(f"https://{host}/{subject}/{number}", title, ". ".join(text), lang=LANGUAGES.get(subject, "en"))


def pages(host="a.example", **counts):
    return [page(subject, number, host) for subject, count in counts.items() for number in range(count)]


def hut(folder):
    text = "Volunteers built a wooden hut for watchers. It is open from dawn, the path is level, and entry is free."
    return Page(f"https://a.example/{folder}/hut", "Visiting the hut", text, lang="en")


def assessed(topics, collection, *, seeds=(), links=(), marks=(), **more):
    sources, targets = np.array(links, np.int32).reshape(-1, 2).T
    features = topic_features(collection, default_embedding())
    corpus = TopicCorpus([page.url for page in collection], features, collection.__getitem__, sources, targets, seeds)
    return assess(topics, corpus, marks, **more)


def kept(topic, collection, **clues):
    supports = assessed([topic], collection, **clues).supports[:, 0]
    return [page for page, is_kept in zip(collection, supports, strict=True) if is_kept]
