import shutil
from contextlib import ExitStack

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.phones import joined
from benchmarks.server import free_port, listening, running
from benchmarks.vote import start_vote
from shrinklab.support.paths import APP
from tests.browser.steps import chart, download, headline, hold, picture, press, sees, settle, upload
from tests.browser.test_vote import PHONE


def test_by_default_the_server_listens_on_loopback_and_calls_nobody(visit, server):
    chart(visit("aspirin"))
    sockets = server.process.net_connections()
    assert any(socket.status == psutil.CONN_LISTEN for socket in sockets)
    assert {end.ip for socket in sockets for end in (socket.laddr, socket.raddr) if end} <= {"127.0.0.1", "::1"}


def test_the_player_works_under_a_base_path(visit, base_path_server):
    page, asked = visit("about:blank"), []
    page.on("request", lambda request: "_player" in request.url and asked.append(request.url))
    page.goto(f"{base_path_server.url}/aspirin")
    before = picture(page)
    assert all(picture(page) != before for _ in hold(page, "Shape", 0.9))
    page.mouse.up()
    press(page, "shrinklab", "link")
    before = picture(page)
    assert all(picture(page) != before for _ in hold(page, "borrow", 0.5))
    assert asked and all(url.startswith(f"{base_path_server.url}/_player/") for url in asked)


@pytest.fixture(scope="module")
def behind_nginx(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nginx")
    with ExitStack() as stack:
        copies, front = [server, stack.enter_context(running())], free_port()
        settings = (APP / "docs" / "nginx.conf").read_text()
        for usual, port in zip((8511, 8512, 8500), (*(copy.port for copy in copies), front), strict=True):
            settings = settings.replace(f"127.0.0.1:{usual}", f"127.0.0.1:{port}")
        (folder / "nginx.conf").write_text(settings)
        yield stack.enter_context(listening([shutil.which("nginx"), "-p", folder, "-c", "nginx.conf"], front)), copies


@pytest.mark.needs("nginx")
def test_behind_nginx_each_user_stays_with_one_copy_for_frames_uploads_and_downloads(visit, behind_nginx):
    proxy, copies = behind_nginx

    def in_use(copy):
        return any(socket.status == psutil.CONN_ESTABLISHED for socket in copy.process.net_connections())

    # Each new user lands on either copy by chance, so go on until both have served one.
    for user in range(20):
        tried, page = sum(map(in_use, copies)), visit(f"{proxy.url}/explore?data=own")
        expect(page.locator("input[type=file]")).to_be_attached()
        if user and sum(map(in_use, copies)) == tried:
            continue
        upload(page, "mine.csv", f"study,estimate,se\nUser {user},1,1\nB,3,2\nC,0,1\n".encode())
        sees(page, "Read 3 studies")
        press(page, "Overview", "tab")
        chart(page, 1)
        before = headline(page).inner_text()
        assert all(headline(page).inner_text() != before for _ in hold(page, "Mean in the mean", 1))
        page.mouse.up()
        settle(page)
        page.get_by_test_id("stPopoverButton").filter(has_text="Download").click()
        assert f"User {user}: true value" in download(page, "Summary (CSV)").read_text(encoding="utf-8-sig")
        if all(map(in_use, copies)):
            break
    assert all(map(in_use, copies))


@pytest.mark.needs("nginx")
def test_behind_nginx_a_whole_room_reaches_one_copy_whatever_its_cookies(visit, behind_nginx):
    proxy, _ = behind_nginx
    teacher = visit(f"{proxy.url}/lessons?lesson=pool-or-not&step=2&present=1")
    code = start_vote(teacher)
    # Each of these has a seat of its own, so by their cookies they would be spread over both copies.
    with joined(proxy.url, code, 20) as phones:
        phones.answer([[0]] * 20)
        visit(f"{proxy.url}/join?code={code}", **PHONE).get_by_role("button").nth(1).tap()
        sees(teacher, "21 answered")
        press(teacher, "Show answers")
        sees(teacher, "20 (95%)")
