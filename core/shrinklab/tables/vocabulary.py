"""What column names usually mean."""

import re
import unicodedata
from collections.abc import Iterable

_RATIOS = {
    "Odds ratio": "a?or|oddsratio",
    "Risk ratio": "rr|riskratio|relativerisk",
    "Hazard ratio": "a?hr|hazardratio",
    "Rate ratio": "irr|rateratio",
    "Ratio": "ratio",
}
_RATIO = f"(?:{'|'.join(_RATIOS.values())})"
_LOG = "(?:log|ln)"
_EFFECT = (
    f"estimates?|est|yi|te|es|effects?|effectsize|treatmenteffect|s?md|rd|meandiff(?:erence)?|riskdifference"
    f"|hedgess?g|cohenss?d|{_LOG}?{_RATIO}"
)
_SE = "se|sem|stderr(?:or)?|standarderrors?"
_SD = "sd|stde?v|stddev|std|standarddeviation"
_MEAN = "means?|average|avg"
_N = "n|ni|size|samplesize|nobs"
_INTERVAL = "(?:95|ci|conf|limit|bound)*"
_ARMS = {
    "treated": "e|t|1|trt|treat(?:ed|ment)?|exp(?:erimental)?|intervention",
    "control": "c|2|ctrl|controls?|placebo",
}
_IN_ARM = {
    "events": "events?|cases|deaths|r|x",
    "non_events": "nonevents?|noncases",
    "n": "n|total|size|patients",
    "mean": "mean",
    "sd": "sd",
}
# The short names of R's metafor and meta.
_SHORT_IN_ARM = {
    "treated": {"events": "ai|tpos|ee", "non_events": "bi|tneg", "n": "n1i", "mean": "m1i?|m[et]", "sd": "sd1i|se"},
    "control": {"events": "ci|cpos|ec", "non_events": "di|cneg", "n": "n2i", "mean": "m2i?|mc", "sd": "sd2i|sc"},
}


def _qualified(names: str, qualifiers: str) -> str:
    return f"(?:{names})(?:{qualifiers})|(?:{qualifiers})(?:{names})"


# For each role, its clear names and then the names that count only when nothing clearer is there.
_NAMES: dict[str, tuple[str, ...]] = {
    "label": (
        "labels?|stud(?:y|ies)(?:name|label)?|studlab|slab|groups?|authors?",
        "name|unit|trial|studyid|group(?:id|code|name)|school|site|cent(?:re|er)|hospital|county|experiment|player",
    ),
    "estimate": (_EFFECT, f"y|{_MEAN}|value|diff(?:erence)?|beta|b|coef(?:ficient)?|theta|d|g"),
    "se": (f"{_SE}|sei|{_qualified(_SE, f'(?:of)?(?:{_EFFECT}|{_LOG}|y|mean|beta)')}", f"{_SD}|sigma|s"),
    "variance": (f"vi|var|variance|samplingvariance|{_qualified('var|variance|v', _EFFECT)}", "v"),
    "lower": (f"{_RATIO}?{_INTERVAL}(?:lower|low|lo|lb|ll|lci|lcl){_INTERVAL}|cil|l95",),
    "upper": (f"{_RATIO}?{_INTERVAL}(?:upper|high|hi|ub|ul|uci|ucl){_INTERVAL}|ciu|u95",),
    **{
        f"{arm}_{role}": (f"{_SHORT_IN_ARM[arm][role]}|{_qualified(names, qualifiers)}",)
        for arm, qualifiers in _ARMS.items()
        for role, names in _IN_ARM.items()
    },
    "value": ("values?|y|measurement|outcome|response|result|score",),
    "n": (f"{_N}|count",),
    "mean": (f"{_MEAN}|mi|ybar|xbar", "m|y"),
    "sd": (f"{_SD}|sdi", "s|sigma"),
    "successes": (
        "xi|n?success(?:es)?|n?events?|hits|cases|deaths|tumou?rs|positives?|correct|wins|made|responders|conversions",
        "x|y|r|k|yes|count|passed",
    ),
    "failures": ("failures?|nonevents?|noncases|misses|negatives?|losses", "mi|failed"),
    "trials": (
        f"{_N}|n?trials|n?totals?|attempt(?:s|ed)|atbats",
        "ab|rats|patients|subjects|participants|operations|births|population|tested|games|shots|visitors",
    ),
}
_PERCENTILES = {"2.5%": "lower", "q2.5": "lower", "97.5%": "upper", "q97.5": "upper"}
_ROW_KEY = "id|no|nr|row|index|obs|observation|year|date|(?:subject|patient|person|student|record|row)(?:id|no)?"


def _squeezed(text: str) -> str:
    """Without case, accents, spaces or punctuation. A percentage stays marked, because it is not a count."""
    return re.sub(
        r"[^\w%²^]|_", "", unicodedata.normalize("NFD", text.casefold().replace("95%", "95").replace("95 %", "95"))
    )


def _is(name: str, pattern: str) -> bool:
    name = _PERCENTILES.get(name.replace(" ", ""), name)
    # A unit in brackets is ignored, but not a number such as the 90 of a 90% interval.
    without_unit = re.sub(r"[(\[](?:95)?[^()\[\]\d]*[)\]]", "", name[:200])
    return any(re.fullmatch(pattern, _squeezed(form)) for form in (name[:200], without_unit))


def named_as(role: str, names: Iterable[str], *, clearly: bool = False) -> list[str]:
    """The names that best fit a role."""
    for pattern in _NAMES[role][: 1 if clearly else None]:
        if found := [name for name in names if _is(name, pattern)]:
            return found
    return []


def is_row_key(name: str) -> bool:
    return _is(name, _ROW_KEY)


def _words(name: str) -> list[str]:
    return [_squeezed(part) for part in (name, *re.split(r"[()\[\]]", name))]


def ratio_named(name: str) -> str | None:
    """The kind of ratio that a column name speaks of, logged or not."""
    for kind, pattern in _RATIOS.items():
        if any(re.fullmatch(f"(?:se|var)?(?:adj|adjusted)?{_LOG}?(?:{pattern})", word) for word in _words(name)):
            return kind
    return "Ratio" if re.search(r"(?<![a-z])ratio\b", name.casefold()) else None


def speaks_of_logs(name: str) -> bool:
    return any(re.search(f"^(?:{_SE}|var|variance|v)?(?:of)?{_LOG}|{_LOG}$", word) for word in _words(name))
