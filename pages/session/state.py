"""One user's scenarios, kept in step with the address bar. They are derived from the user's work, and stored in it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st

from pages.session.inputs import Inputs
from pages.streamlit_internals import went_through_history
from shrinklab.scenario import Scenario, catalogue, links
from shrinklab.scenario.dataset import OWN, Dataset
from shrinklab.support.errors import InputError
from shrinklab.work import Work, views
from shrinklab.work.kept_table import KeptTable
from shrinklab.work.views import ASIDE

Query = dict[str, list[str]]
Update = Callable[[Scenario], Scenario]
# The key of the fragment that sends changes to the browser. A rerun of several parts of a page must include it.
KEEPER = "keeper"
_REPLACED_BY_LINK = "This address replaced your earlier work on these data."


@dataclass
class Session:
    """Only `work` matters, and the browser has a copy. The rest is a cache, or says what is on screen."""

    work: Work = field(default_factory=Work)
    inputs: Inputs = field(default_factory=Inputs)
    page: str = ""
    # The slot on screen, which controls change.
    active: str = "aspirin"
    # A lesson's controls change its own step instead.
    redirect: Callable[[Update], None] | None = None
    # While a page is presented: the slide within its topic, from 1. Like a lesson's, it is in the address alone.
    slide: int = 0
    # How many of the work's announcements have been drawn.
    announced: int = 0
    # How many parts of the page follow the sliders, and whether another names the preset.
    live_parts: int = 0
    has_preset_part: bool = False
    # The Download menu's latest figure. It may carry the user's data, so it goes when their work is forgotten.
    figure: object = None

    def __post_init__(self) -> None:
        self.table = KeptTable(self.work)

    def begin_run(self) -> None:
        """Before a whole page is drawn."""
        self.inputs.take_all()
        self.live_parts, self.has_preset_part = 0, False

    def place(self, name: str) -> str:
        """The slot that is "current", and so follows the user from page to page, or the one last "explored"."""
        slot: str = self.work["place"].get(name, "")
        known = slot in (OWN, *catalogue.ENTRIES) or (slot == ASIDE and self.dataset(ASIDE))
        return slot if known else {"current": "aspirin", "explored": "eight_schools"}[name]

    def dataset(self, slot: str) -> Dataset | None:
        """A slot's unedited data. None for the user's own, until there is a table without a fault."""
        if slot == OWN:
            return self.table.dataset()
        return views.kept_dataset(self.work, slot) if slot == ASIDE else catalogue.load(slot)

    def scenario_for(self, slot: str) -> Scenario | None:
        """None while the slot has no data."""
        dataset = self.dataset(slot)
        return views.read_view(self.work, slot, dataset) if dataset else None

    def keep(self, slot: str, scenario: Scenario, loss: str) -> None:
        """Store a slot's scenario. If `loss` has words for what that deletes or replaces, it can be undone."""
        if loss:
            self.work.checkpoint(loss, *views.records_of(slot))
        views.keep_view(self.work, slot, scenario)


def session() -> Session:
    """This user's session."""
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    found: Session = st.session_state["session"]
    return found


def change(update: Update, *, by_slider: bool = False) -> None:
    """For callbacks. It starts from the latest scenario, so that two changes in one run both count."""
    user = session()
    try:
        if user.redirect:
            user.redirect(update)
        elif before := user.scenario_for(user.active):
            after = update(before)
            user.keep(user.active, after, views.loss(before, after, by_slider=by_slider))
    except InputError as error:
        user.work.tell(str(error))


def slide(update: Update) -> None:
    """As `change`, for a slider's release, which is not worth an offer to undo it."""
    change(update, by_slider=True)


def choose_dataset(slot: str) -> None:
    """Turn to other data, on the same tab."""
    user = session()
    tab = user.work[f"view/{user.active}"].get("tab") if slot != OWN else None
    user.work.update("place", current=slot, explored=slot, linked=None)
    user.work.update(f"view/{slot}", tab=tab)


def show_aside(scenario: Scenario) -> None:
    """Show an example, or data that came in a walkthrough, and leave the user's work on every data set as it is."""
    user = session()
    records = ("data/aside", *views.records_of(ASIDE))
    if user.work["pins/aside"] or user.work["rows/aside"]:
        user.work.checkpoint("Replaced the earlier example, with your pins and edits on it.", *records)
    for name in records[1:]:
        user.work[name] = {}
    views.keep_dataset(user.work, ASIDE, scenario.dataset.unedited)
    views.keep_view(user.work, ASIDE, scenario)
    user.work.update("place", current=ASIDE, explored=ASIDE)


def from_link(dataset: Dataset, query: Query) -> Scenario:
    """Junk in a link leaves the default in its place."""
    return links.from_fields(dataset, query, on_fault=lambda name, error: None)


def address() -> Query:
    """The query in the address bar."""
    return {name: st.query_params.get_all(name) for name in st.query_params}


def take_link(page: str, follow: Callable[[Query], None]) -> None:
    """Calls `follow` with the address's query, if the user has just opened it or gone back to it, or else with {}.

    At any other time the browser may still report an old address, which must not win over the work.
    """
    user, query = session(), {}
    if user.page != page or went_through_history():
        query = address()
        slide = query.get("present", [""])[-1]
        user.slide = int(slide) if page != "lessons" and slide.isdecimal() and len(slide) == 1 else 0
    follow(query)
    # Only now, because Streamlit may stop a run at any of its calls, and the next run must then follow the link.
    user.page = page


def write_link(query: Query) -> None:
    """Put `query` in the address bar."""
    if "data" in query and session().active == ASIDE:
        query = query | {ASIDE: ["1"]}
    if session().slide:
        query = query | {"present": [str(session().slide)]}
    if query != address():
        st.query_params.from_dict(query)


def _link_without_table(user: Session) -> Query:
    return {"v": [links.VERSION], "data": [OWN], **user.work["view/own"], **user.work["pins/own"]}


def _slot_named(user: Session, query: Query, usual: str) -> str:
    named = query.get("data", [usual])[-1]
    if ASIDE in query:
        if named in catalogue.ENTRIES:
            views.keep_dataset(user.work, ASIDE, catalogue.load(named))
        if (dataset := user.dataset(ASIDE)) and dataset.key == named:
            return ASIDE
    # Data with too many edits for a link are called "own" in it.
    shown = user.scenario_for(usual)
    if shown and usual != ASIDE and query | {"present": []} == links.to_query(shown) | {"present": []}:
        return usual
    return named if named in (OWN, *catalogue.ENTRIES) else usual


def _follow(user: Session, slot: str, query: Query) -> None:
    # Back and Forward step through one's own priors and tabs. They leave pins and edits alone, and so lose nothing.
    retracing = went_through_history()
    if before := user.scenario_for(slot):
        after = from_link(before.dataset.unedited, query)
        # A link that says "own" could not carry its data.
        if retracing or query.get("data") == [OWN]:
            after = after.with_dataset(before.dataset)
        if retracing:
            after = after.with_pins(*before.pins)
        chosen = before.priors not in (after.priors, before.dataset.default_priors) and not retracing
        edited = before.dataset.origin and before.dataset != after.dataset
        lost = chosen or edited or not set(before.pins) <= set(after.pins)
        user.keep(slot, after, _REPLACED_BY_LINK if lost else "")
    elif not retracing and (query != _link_without_table(user) or user.place("current") != OWN):
        if any(user.work[name] for name in views.records_of(OWN)):
            user.work.checkpoint(_REPLACED_BY_LINK, *views.records_of(OWN))
        views.keep_fields(user.work, OWN, query)
        user.work.update("place", linked=True)


def open_page(page: str, *, only: str | None = None, usual: str | None = None) -> Scenario | None:
    """The scenario for a page: of its `only` data set, or else of the `usual` slot or the current one."""
    user = session()
    slot = only or usual or user.place("current")

    def follow(query: Query) -> None:
        nonlocal slot
        if not query:
            return
        if not only:
            slot = _slot_named(user, query, slot)
        elif query.get("data", [only])[-1] in {OWN, *catalogue.KEYS} - {only}:
            return
        _follow(user, slot, query)
        settle()

    def settle() -> None:
        user.active, user.redirect = slot, None
        if slot != catalogue.SIMULATED:
            user.work.update("place", current=slot, **{"explored": slot} if page == "explore" else {})

    take_link(page, follow)
    settle()
    scenario = user.scenario_for(slot)
    if scenario is None:
        write_link(_link_without_table(user))
    return scenario


def on_screen() -> Scenario:
    """The scenario that the page is showing."""
    user = session()
    scenario = user.scenario_for(user.active)
    if scenario is None:
        # The table has just gained a fault, and the whole page must say so.
        st.rerun()
    return scenario
