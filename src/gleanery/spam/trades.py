"""List the trades that buy links by planting posts on other people's sites, and the words that give each away.

All patterns are for text in lower case. The lists are model-written, and cover English best.
"""

import re
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Trade:
    """A trade is described by the starts of words, with a space between alternatives and `_` within one."""

    name: str
    words: str
    """What its posts say again and again."""
    domains: str
    """What its sellers put in their domain names."""
    kin: str
    """What the name or the menu of a site says, if the subject is at home there."""

    @cached_property
    def in_text(self) -> re.Pattern[str]:
        return word_starts(self.words)

    @cached_property
    def in_domain(self) -> re.Pattern[str]:
        return re.compile("|".join(self.domains.split()))

    @cached_property
    def in_menu(self) -> re.Pattern[str]:
        return word_starts(f"{self.words} {self.kin}")


def word_starts(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(alternatives.split()).replace('_', '[ -]')})")


TRADES = (
    Trade(
        "gambling",
        r"casin[oò] cassino kasino kasyn kaszinó kazino казино слот ставк букмекер slots\b slot_(?:machine|game) "
        r"gambl betting bookmaker sportsbook wager poker roulette blackjack jackpot free_spins pokie apuestas? "
        r"apostas bahis spielautomat sportwetten tragamoneda judi\b taruhan mostbet 1xbet 1win",
        r"[ck]a[sz]+[iy]no slot poker roulette pokie jackpot spins bahis "
        r"\bbet(?:s|ting|\b|\d) (?<!alpha)(?<!ti)bet\b \dwin pin-?up aviator",
        "bingo lotter games? gaming jogos? juegos? spiele odds racing resorts?",
    ),
    Trade(
        "essay writing",
        r"essay (?:research|term|college|custom)_paper paper_writ writing_(?:service|compan) dissertation ghostwrit",
        r"essay papers?(?:writ|help|\b) write?(?:-?my|rs) homework plagiar ghostwrit",
        r"writ academi english educat lesson teach tutor stud(?:y|ent) grammar exams?\b universit college school",
    ),
    Trade(
        "dating",
        r"dating brides?\b mail_order hook_?up sugar_(?:dadd|bab|mom) escorts?\b porn sex_(?:cam|chat) cam_?girl "
        r"(?:asian|latin|russian|ukrainian|slavic|foreign)_(?:wom[ae]n|girl|lad[yi]|wi[fv]e) matchmak singles\b",
        r"dating bride hook-?up sugar-?dadd escort porn (?<![eu]s)sex adult wives wife mail-?order women",
        "relationship love romanc wedding bridal sex couples? lifestyle",
    ),
    Trade(
        "quick loans",
        r"pay_?day (?:title|installment|cash|quick|instant|personal)_loan cash_advance bad_credit lenders?\b "
        r"займ микрокредит préstamo",
        r"pay-?day (?<!\bs)loan cash-?advance zaim zaym",
        "loans? credit financ money bank mortgage debt",
    ),
    Trade(
        "pills",
        r"viagra cialis levitra kamagra sildenafil tadalafil ivermectin online_pharmac cbd\b anabolic steroid",
        r"viagra cialis kamagra pharma pills apothe rezept farmaci cbd steroid",
        "health medic pharma drugs? clinic patient wellness cannabis hemp nutrition",
    ),
    Trade(
        "currency trading",
        r"forex форекс binary_option бинарн трейд брокер",
        r"forex fx\b binary-?option broker",
        "trading traders? invest financ money markets? crypto",
    ),
    Trade(
        "office software",
        r"(?:data|board)_?(?:bed)?room board_(?:portal|manag|meeting) anti_?virus avast malware vpns?\b",
        r"data-?room vdr \bboard board-?(?:room|portal) anti-?vir vpn",
        r"software secur privacy tech comput network linux windows apps?\b download docs\b documentation governance",
    ),
)
