"""Make the default embedding's tables: python -m training.embedding WORDLLAMA

WORDLLAMA is the unpacked wheel's `wordllama` folder. The script needs `torch`, `transformers` and `wordfreq`.

The token vectors are WordLlama's, rounded to bytes. The glossary gives each word a vector in their space, and spells it
in a few of them. An English word that is not one token is moved towards what an English sentence model makes of it.
A word of another language is a blend of the English words that a multilingual model finds nearest to it.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex
import wordfreq
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from gleanery import words
from gleanery.embedding import glossary
from gleanery.embedding.static import TABLES, Vectors, unit

ENGLISH_TEACHER = "sentence-transformers/all-mpnet-base-v2"
TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LANGUAGES = {
    150_000: "en",
    40_000: "de",
    30_000: "fr es pt it ru zh",
    20_000: "ja nl pl",
    12_000: "tr ar ko id uk cs sv",
    8_000: "bg ca da el fa fi he hi hu lt lv mk ms nb ro sh sk sl ur vi",
}
"""How many of their commonest words are taken."""
GLOSS_WORDS = 25_000
NEIGHBOURS = 4
TEMPERATURE = 0.05
HUB_PENALTY = 0.5
"""Some English words are near to everything, and are marked down for it (Conneau et al. 2018)."""
COMMON_BONUS = 0.01
HALF_WEIGHT_FREQUENCY = 1e-3
"""A word as common as this counts half (Arora, Liang and Ma 2017)."""
LEAST_FREQUENCY = 3e-7
TEACHERS_SHARE = 0.55
"""The rest of an English word's vector comes from its own tokens, which keep it apart from its synonyms."""
CANDIDATES = 400
MOST_WEIGHT = 1.5
LEAST_LENGTH = 0.5
"""A token that adds less than this to a text is left out, as that of "the" is."""
BATCH = 256

Numbers = NDArray[np.intp]


class Spellings(NamedTuple):
    """Each array has a row for each word."""

    tokens: Numbers
    weights: Vectors


def write_token_tables(wordllama: Path) -> Vectors:
    [vectors] = load_file(wordllama / "weights/l2_supercat_256.safetensors").values()
    scales = np.abs(vectors).max(axis=1).astype(np.float32) / 127
    np.save(TABLES / "token-vectors.npy", np.rint(vectors / scales[:, None]).astype(np.int8))
    np.save(TABLES / "token-scales.npy", scales)
    tokenizer = json.loads((wordllama / "tokenizers/l2_supercat_tokenizer_config.json").read_bytes())
    tokenizer["model"]["merges"] = used_merges(tokenizer["model"]["vocab"], tokenizer["model"]["merges"])
    (TABLES / "tokenizer.json").write_text(json.dumps(tokenizer, ensure_ascii=False, separators=(",", ":")), "utf-8")
    return np.asarray(vectors, np.float32)


def used_merges(vocabulary: Iterable[str], merges: list[str]) -> list[str]:
    """The list has every way to split each token, and takes twice as long to load as it need.

    A token is built in the same steps wherever it stands, so a merge that builds no token alone is never used.
    """
    ranks, used = {merge: rank for rank, merge in enumerate(merges)}, set()
    for parts in map(list, vocabulary):
        while ready := [(ranks[pair], at) for at, pair in enumerate(map(" ".join, pairwise(parts))) if pair in ranks]:
            rank, at = min(ready)
            used.add(rank)
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
    return [merges[rank] for rank in sorted(used)]


def common_words() -> list[str]:
    lists = (wordfreq.top_n_list(code, size) for size, codes in LANGUAGES.items() for code in codes.split())
    listed = (word for some in lists for word in some if regex.fullmatch(r"[\p{L}\p{M}]+", word))
    return list(dict.fromkeys([*listed, *traditional_chinese()]))


def traditional_chinese() -> list[str]:
    """wordfreq lists only simplified characters. The teacher's own vocabulary has words in both kinds."""
    from transformers import AutoTokenizer

    return sorted(
        token for token in AutoTokenizer.from_pretrained(TEACHER).vocab if regex.fullmatch(r"\p{Han}+", token)
    )


def teacher_vectors(teacher: str, vocabulary: list[str]) -> NDArray[np.float16]:
    """The lists are case-folded, so each word is given the spelling that has the fewest tokens."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(teacher), AutoModel.from_pretrained(teacher).to(torch.bfloat16)
    unfolded = [regex.sub("σ$", "ς", word.replace("ss", "ß")) for word in vocabulary]
    forms = (list(map(case, some)) for some in (vocabulary, unfolded) for case in (str, str.capitalize))
    spelt = [min(ways, key=len) for ways in zip(*(tokenizer(form)["input_ids"] for form in forms), strict=True)]
    by_length = defaultdict(list)
    for row, tokens in enumerate(spelt):
        by_length[len(tokens)].append(row)
    vectors = np.empty((len(vocabulary), model.config.hidden_size), np.float16)
    with torch.inference_mode():
        for rows in (some[at : at + BATCH] for some in by_length.values() for at in range(0, len(some), BATCH)):
            states = model(input_ids=torch.tensor([spelt[row] for row in rows])).last_hidden_state
            vectors[rows] = states.float().mean(dim=1).numpy()
    return vectors


def frequencies(vocabulary: list[str]) -> tuple[Vectors, Vectors]:
    """Of each word in English, and in the other language that uses it most."""
    codes = " ".join(LANGUAGES.values()).split()
    tables = (wordfreq.get_frequency_dict(code, "best" if code == "en" else "small") for code in codes)
    english, *others = (np.array([table.get(word, 0) for word in vocabulary], np.float32) for table in tables)
    elsewhere = np.max(others, axis=0)
    return english, np.where(english > 0, elsewhere, elsewhere.clip(min=LEAST_FREQUENCY))


def english_vectors(english: list[str], own_tokens: list[list[int]], tokens: Vectors) -> Vectors:
    """A ridge regression, fitted on the words that are one token, brings the teacher's vectors into the same space."""
    own = np.array([tokens[spelt].sum(axis=0) for spelt in own_tokens])
    taught = unit(teacher_vectors(ENGLISH_TEACHER, english).astype(np.float32))
    is_token = np.array([len(spelt) == 1 for spelt in own_tokens])
    taught = unit(taught - taught[:GLOSS_WORDS].mean(axis=0))
    known = taught[is_token]
    mapping = np.linalg.solve(known.T @ known + np.eye(known.shape[1], dtype="f4"), known.T @ unit(own[is_token]))
    moved = unit((1 - TEACHERS_SHARE) * unit(own) + TEACHERS_SHARE * unit(taught @ mapping))
    return np.where(is_token[:, None], own, moved * np.linalg.norm(own, axis=1, keepdims=True))


def nearest_glosses(vectors: Vectors, glosses: Vectors, frequency: Vectors) -> tuple[Numbers, Vectors]:
    """For each word, its nearest English words, and their shares, which sum to one."""
    centre = vectors[::20].mean(axis=0)
    targets, sample = unit(glosses - centre), unit(vectors[::100] - centre)
    hubness = np.array([np.sort(sample @ target)[-10:].mean() for target in targets])
    bias = (COMMON_BONUS * np.log(frequency) - HUB_PENALTY * hubness).astype(np.float32)
    nearest, scores = np.empty((len(vectors), NEIGHBOURS), np.intp), np.empty((len(vectors), NEIGHBOURS), np.float32)
    for some in batches(len(vectors)):
        closeness = unit(vectors[some] - centre) @ targets.T + bias
        for rank in range(NEIGHBOURS):
            best = np.arange(len(closeness)), closeness.argmax(axis=1)
            nearest[some, rank], scores[some, rank], closeness[best] = best[1], closeness[best], -np.inf
    shares = np.exp((scores - scores[:, :1]) / TEMPERATURE)
    return nearest, shares / shares.sum(axis=1, keepdims=True)


def spell(vectors: Vectors, candidates: Numbers, tokens: Vectors) -> Spellings:
    """Choose tokens whose weighted sum is near each vector and as long, by orthogonal matching pursuit."""
    rows, choices = np.arange(len(vectors))[:, None], unit(tokens[candidates])
    chosen, rest = np.empty((len(vectors), 0), np.intp), vectors
    for size in range(1, glossary.TOKENS_PER_WORD + 1):
        chosen = np.column_stack([chosen, np.vecdot(choices, rest[:, None]).argmax(axis=1)])
        basis = tokens[candidates[rows, chosen]]
        scatter = basis @ basis.mT + 1e-2 * np.eye(size, dtype="f4")
        weights = np.linalg.solve(scatter, basis @ vectors[..., None]).clip(0, MOST_WEIGHT)
        rest = vectors - (weights * basis).sum(axis=1)
    stretch = np.linalg.norm(vectors, axis=1) / np.linalg.norm(vectors - rest, axis=1)
    return Spellings(candidates[rows, chosen], weights[..., 0] * stretch[:, None])


def spell_english(english: list[str], tokens: Vectors) -> Spellings:
    tokenizer, directions = Tokenizer.from_file(str(TABLES / "tokenizer.json")).compile(), unit(tokens)
    own_tokens = [
        min((tokenizer.encode(case, add_special_tokens=False).ids for case in (word, word.capitalize())), key=len)
        for word in english
    ]
    vectors, spellings = english_vectors(english, own_tokens, tokens), []
    for some in batches(len(english)):
        closeness = vectors[some] @ directions.T
        for row, own in zip(closeness, own_tokens[some], strict=True):
            row[own] = np.inf
        spellings.append(spell(vectors[some], closeness.argpartition(-CANDIDATES)[:, -CANDIDATES:], tokens))
    return Spellings(*map(np.vstack, zip(*spellings, strict=True)))


def translate(others: list[str], glosses: list[str], spelt: Spellings, tokens: Vectors) -> Spellings:
    """`spelt` has the spellings of the glosses, whose tokens are all that a blend of them needs."""
    taught = (teacher_vectors(TEACHER, some).astype(np.float32) for some in (others, glosses))
    nearest, shares = nearest_glosses(*taught, frequencies(glosses)[0])
    vectors, spellings = np.einsum("wt,wtd->wd", spelt.weights, tokens[spelt.tokens]), []
    for some in batches(len(others)):
        blends = np.einsum("wg,wgd->wd", shares[some], vectors[nearest[some]])
        spellings.append(spell(blends, spelt.tokens[nearest[some]].reshape(len(blends), -1), tokens))
    return Spellings(*map(np.vstack, zip(*spellings, strict=True)))


def batches(size: int) -> Iterator[slice]:
    return (slice(start, start + BATCH) for start in range(0, size, BATCH))


def packed(spelt: Spellings, frequency: Vectors, tokens: Vectors) -> NDArray[np.void]:
    """Common words weigh less. The tokens that are left with no weight come last, and are zero."""
    weights = spelt.weights * (HALF_WEIGHT_FREQUENCY / (HALF_WEIGHT_FREQUENCY + frequency))[:, None]
    weights[weights * np.linalg.norm(tokens, axis=1)[spelt.tokens] < LEAST_LENGTH] = 0
    spellings = np.empty(weights.shape, glossary.WEIGHTED_TOKEN)
    spellings["weight"] = np.rint(glossary.FULL_WEIGHT * weights).clip(max=255)
    spellings["token"] = spelt.tokens * (spellings["weight"] > 0)
    return np.take_along_axis(spellings, np.argsort(spellings["weight"] == 0, kind="stable"), axis=1)


def write_glossary(vocabulary: list[str], tokens: Vectors) -> None:
    in_english, elsewhere = frequencies(vocabulary)
    frequency, listed = np.maximum(in_english, elsewhere), np.array(vocabulary, object)
    # Lists borrow from one another, so a word is foreign only if it is rare in English and far commoner elsewhere.
    is_foreign = (in_english < 1e-5) & (elsewhere > 30 * in_english)
    is_english = (in_english >= 1e-5) | (10 * in_english > elsewhere)
    is_english &= [word.isascii() for word in vocabulary]
    is_gloss = (4 * in_english > elsewhere) & [len(word) > 2 for word in vocabulary]
    english, glosses = listed[is_english], np.flatnonzero(is_gloss[is_english])[:GLOSS_WORDS]
    own = spell_english(english.tolist(), tokens)
    of_glosses = Spellings(own.tokens[glosses], own.weights[glosses])
    translated = translate(listed[~is_english].tolist(), english[glosses].tolist(), of_glosses, tokens)

    entries = np.zeros(len(vocabulary), glossary.ENTRY)
    entries["zipf"] = np.rint(10 * np.log10(frequency * 1e9))
    entries["origin"] = np.select([is_english, is_foreign], [glossary.ENGLISH, glossary.FOREIGN], glossary.TRANSLATED)
    for rows, spelt in (is_english, own), (~is_english, translated):
        entries["spelling"][rows] = packed(spelt, frequency[rows], tokens)

    # Where words share a key, the commonest stands for them all.
    by_frequency = np.argsort(-frequency, kind="stable")
    keys = np.array([glossary.key(words.lower(vocabulary[row])) for row in by_frequency], "<u4")
    keys, firsts = np.unique(keys, return_index=True)
    np.save(TABLES / "glossary-keys.npy", keys)
    np.save(TABLES / "glossary.npy", entries[by_frequency[firsts]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordllama", type=Path)
    write_glossary(common_words(), write_token_tables(parser.parse_args().wordllama))
