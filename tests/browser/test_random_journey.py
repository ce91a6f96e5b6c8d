"""A random journey. After each step the controls, the link and the answer must agree with a direct fit.

SHRINKLAB_JOURNEY=7 in the environment takes another random journey.
"""

import os
import random
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from shrinklab.scenario import catalogue, links
from shrinklab.scenario.dataset import Dataset
from shrinklab.support.text import setting
from tests.browser import kept
from tests.browser.kept import HIGH, LOW, answers_as, click, csv, give, idle, query
from tests.browser.steps import address_has, sees

_LINK_HOLDS = """wanted => {
    const query = new URLSearchParams(location.search)
    return Object.entries(wanted).every(([name, texts]) => `${query.getAll(name)}` == `${texts}`)
}"""


class Journey:
    """A user, and their own notes of what they have chosen. Each action updates the notes."""

    def __init__(self, page, chance, restart_server):
        self.page, self.chance, self.restart_server = page, chance, restart_server
        self.key, self.table = "aspirin", None
        self.spreads, self.pins = {}, {}

    @property
    def dataset(self):
        return Dataset.of(self.table) if self.key == "own" else catalogue.load(self.key)

    @property
    def spread(self):
        return self.spreads.get(self.key) or self.dataset.default_priors.spread

    @property
    def slider(self):
        return self.page.locator("input[type=range][name^='spread.']").first

    def check(self):
        page, usual = self.page, self.dataset.default_priors
        implied = self.key == "own" and self.spread == usual.spread
        wanted = {"data": [self.key], "spread": [] if implied else [links.write_prior(self.spread)]}
        page.wait_for_function(_LINK_HOLDS, arg=wanted)
        idle(page)
        assert len(query(page).get("pin", [])) == self.pins.get(self.key, 0)
        for role, prior in (("spread", self.spread), ("mean", usual.mean)):
            for name, value in prior.values().items():
                slider = page.locator(f"input[type=range][name='{role}.{name}']")
                expect(slider).to_have_attribute("aria-valuetext", setting(value))
        answers_as(page, self.dataset.data, mean_prior=usual.mean, spread_prior=self.spread)

    def _chose(self, text):
        name = self.slider.get_attribute("name").removeprefix("spread.")
        chosen = self.spread.with_values(**{name: float(text.replace(",", ""))})
        self.spreads[self.key] = None if chosen == self.dataset.default_priors.spread else chosen

    def drag(self):
        self.slider.hover()
        box = self.slider.bounding_box()
        self.page.mouse.down()
        across = box["x"] + box["width"] * self.chance.uniform(0.3, 0.7)
        self.page.mouse.move(across, box["y"] + box["height"] / 2, steps=3)
        self.page.mouse.up()
        self._chose(self.slider.get_attribute("aria-valuetext"))

    def type(self):
        text = f"{self.chance.uniform(0.2, 3):.2f}"
        kept.type_value(self.page, text)
        self._chose(text)

    def pin(self):
        self.type()
        self.check()
        click(self.page, "Pin")
        self.pins[self.key] = self.pins.get(self.key, 0) + 1
        self.page.wait_for_function(
            "count => new URLSearchParams(location.search).getAll('pin').length == count", arg=self.pins[self.key]
        )

    def change_tab(self):
        before = self.page.url
        self.page.get_by_role("tab", selected=False).nth(self.chance.randrange(3)).click()
        expect(self.page).not_to_have_url(before)

    def change_page(self):
        others = [name for name in ("Aspirin", "Explore", "Sensitivity") if f"/{name.lower()}" not in self.page.url]
        kept.go(self.page, self.chance.choice(others))
        self.key = query(self.page)["data"][0]

    def upload(self):
        if "/explore" not in self.page.url:
            kept.go(self.page, "Explore")
        if query(self.page)["data"] != ["own"]:
            kept.choose(self.page, "Data", "Your own data")
            address_has(self.page, "data=own")
        if self.table:
            click(self.page, "Your table", "tab")
            sees(self.page, "Read 4 studies")
        self.key, self.table = "own", HIGH if self.table is LOW else LOW
        give(self.page, csv(self.table))
        sees(self.page, "Read 4 studies")

    def reload(self):
        kept.reload(self.page)

    def back(self):
        """To the latest other address that names a view. Its priors return, and the pins and the table stay."""
        earlier = self.page.evaluate("navigation.entries().slice(0, navigation.currentEntry.index).map(at => at.url)")
        for steps, address in enumerate(reversed(earlier), 1):
            if "data" in (fields := parse_qs(urlsplit(address).query)):
                self.page.evaluate("steps => history.go(-steps)", steps)
                self.key = fields["data"][0]
                self.spreads[self.key] = links.read_prior(fields["spread"][0]) if "spread" in fields else None
                self.page.wait_for_url(lambda url, address=address: urlsplit(url).path == urlsplit(address).path)
                return

    def cut_the_connection(self):
        kept.cut(self.page, expire=self.chance.random() < 0.5)
        self.drag()
        kept.mend(self.page)

    def restart(self):
        self.restart_server()
        idle(self.page)
        self.type()


def test_a_random_journey_loses_nothing(visit, server):
    chance = random.Random(int(os.environ.get("SHRINKLAB_JOURNEY", "1")))
    actions = ["drag", "type", "pin", "change_tab", "change_page", "upload", "reload", "back", "cut_the_connection"]
    steps = [*actions, "restart", *chance.sample(actions, 4)]
    chance.shuffle(steps)
    journey = Journey(kept.arrive(visit, f"{server.url}/aspirin"), chance, server.restart)
    for step in steps:
        print(step, "from", journey.page.url)
        getattr(journey, step)()
        journey.check()
