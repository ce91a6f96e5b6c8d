import re
from collections import Counter

from shrinklab.player import assets
from shrinklab.support.paths import APP

DECLARED = re.compile(r"^(?:export )?(?:const|let|class|function|async function) (\w+)", re.MULTILINE)


def test_modules_that_are_joined_into_one_declare_no_name_twice():
    entries = [*assets.FOLDER.parent.rglob("*.js"), *(APP / "pages").rglob("*.js")]
    names = {entry.name: Counter(DECLARED.findall(assets.joined(entry))) for entry in entries}
    assert names["streamlit.js"]["Player"]
    assert not [(entry, name) for entry, counts in names.items() for name, count in counts.items() if count > 1]
