"""Make the default embedding's tables: python -m training.embedding WORDLLAMA

WORDLLAMA is the unpacked wheel's `wordllama` folder. The script needs `torch`, `transformers` and `wordfreq`.

The token vectors are WordLlama's, rounded to bytes. For the glossary, a multilingual sentence model embeds each common
word of each language, and a word is then spelt as a blend of the English words that are nearest to it.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import regex
import wordfreq
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from gleanery import words
from gleanery.embedding import glossary
from gleanery.embedding.static import TABLES, Vectors, unit

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LANGUAGES = {
    40_000: "en de",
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
BATCH = 256


def write_token_tables(wordllama: Path) -> Vectors:
    [vectors] = load_file(wordllama / "weights/l2_supercat_256.safetensors").values()
    scales = np.abs(vectors).max(axis=1).astype(np.float32) / 127
    np.save(TABLES / "token-vectors.npy", np.rint(vectors / scales[:, None]).astype(np.int8))
    np.save(TABLES / "token-scales.npy", scales)
    tokenizer = json.loads((wordllama / "tokenizers/l2_supercat_tokenizer_config.json").read_bytes())
    tokenizer["model"]["merges"] = used_merges(tokenizer["model"]["vocab"], tokenizer["model"]["merges"])
    (TABLES / "tokenizer.json").write_text(json.dumps(tokenizer, ensure_ascii=False, separators=(",", ":")), "utf-8")
    return np.linalg.norm(vectors.astype(np.float32), axis=1)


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


def teacher_vectors(vocabulary: list[str]) -> NDArray[np.float16]:
    """The lists are case-folded, so each word is given the spelling that has the fewest tokens."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(TEACHER), AutoModel.from_pretrained(TEACHER).to(torch.bfloat16)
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
    return english, np.max(others, axis=0).clip(min=LEAST_FREQUENCY)


def blends(vectors: NDArray[np.float16], glosses: NDArray[np.intp], english: Vectors) -> Iterator[dict[int, float]]:
    """For each word, the rows of its nearest English words, with shares that sum to one."""
    centre = vectors[::20].astype(np.float32).mean(axis=0)
    targets, sample = unit(vectors[glosses] - centre), unit(vectors[::100] - centre)
    hubness = np.array([np.sort(sample @ target)[-10:].mean() for target in targets])
    bias = (COMMON_BONUS * np.log(english[glosses]) - HUB_PENALTY * hubness).astype(np.float32)
    scores = np.empty((BATCH, len(targets)), np.float32)
    for start in range(0, len(vectors), BATCH):
        batch = unit(vectors[start : start + BATCH] - centre)
        for row in np.matmul(batch, targets.T, out=scores[: len(batch)]):
            row += bias
            near = np.flatnonzero(row > row.max() - 3 * TEMPERATURE)
            near = near[np.argsort(-row[near])[:NEIGHBOURS]]
            shares = np.exp(row[near] / TEMPERATURE)
            yield dict(zip(glosses[near].tolist(), (shares / shares.sum()).tolist(), strict=True))


def write_glossary(vocabulary: list[str], vectors: NDArray[np.float16], token_lengths: Vectors) -> None:
    tokenizer = Tokenizer.from_file(str(TABLES / "tokenizer.json")).compile()
    english, elsewhere = frequencies(vocabulary)
    # Lists borrow from one another, so a word is foreign only if it is rare in English and far commoner elsewhere.
    is_foreign = (english < 1e-5) & (elsewhere > 30 * english)
    is_english = (english >= 1e-5) | (10 * english > elsewhere)
    is_gloss = (4 * english > elsewhere) & [word.isascii() and len(word) > 2 for word in vocabulary]
    own_tokens = {
        row: min((tokenizer.encode(case, add_special_tokens=False).ids for case in (word, word.capitalize())), key=len)
        for row, word in enumerate(vocabulary)
        if word.isascii() and not is_foreign[row]
    }
    frequency, lengths = np.maximum(english, elsewhere), token_lengths.tolist()
    entries = np.zeros(len(vocabulary), glossary.ENTRY)
    entries["zipf"], entries["foreign"] = np.rint(10 * np.log10(frequency * 1e9)), is_foreign
    weights = (255 * HALF_WEIGHT_FREQUENCY / (HALF_WEIGHT_FREQUENCY + frequency)).tolist()
    for row, blend in enumerate(blends(vectors, np.flatnonzero(is_gloss)[:GLOSS_WORDS], english)):
        shares = Counter[int]()
        for gloss, share in ({row: 1} if row in own_tokens and is_english[row] else blend).items():
            shares.update(dict.fromkeys(own_tokens[gloss], share))
        tokens = sorted(shares, key=lambda token: -shares[token] * lengths[token])[: glossary.TOKENS_PER_WORD]
        entries["tokens"][row, : len(tokens)] = tokens
        entries["weights"][row, : len(tokens)] = [round(shares[token] * weights[row]) for token in tokens]

    # Where words share a key, the commonest stands for them all.
    by_frequency = np.argsort(-frequency, kind="stable")
    keys = np.array([glossary.key(words.lower(vocabulary[row])) for row in by_frequency], "<u4")
    keys, firsts = np.unique(keys, return_index=True)
    np.save(TABLES / "glossary-keys.npy", keys)
    np.save(TABLES / "glossary.npy", entries[by_frequency[firsts]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordllama", type=Path)
    lengths = write_token_tables(parser.parse_args().wordllama)
    vocabulary = common_words()
    write_glossary(vocabulary, teacher_vectors(vocabulary), lengths)
