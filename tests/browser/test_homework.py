from playwright.sync_api import expect

from benchmarks.homework import made_up_files, zipped
from shrinklab.lessons.library import built_in
from tests.browser.steps import download, press, sees, settle
from tests.lessons.test_homework import STORED

NAME = "=1+1 <b>Zoë</b> **x**"
WRITTEN = '<img src="http://example.invalid/x"> :smile:\nStep 2: $a$'


def drop(page, *paths):
    """As from a file manager. Playwright itself can only fill in a file input."""
    box = page.locator(".zone").bounding_box()
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    tools = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        tools.send("Input.dispatchDragEvent", {"type": kind, "x": box["x"] + 20, "y": box["y"] + 20, "data": data})


def test_a_student_hands_in_and_a_teacher_marks_the_class(visit, tmp_path):
    student, folder = visit("lessons?lesson=pool-or-not&step=4&answers=2a"), tmp_path / "class"
    student.get_by_role("textbox", name="Your answer").fill(WRITTEN)
    press(student, "My answers")
    sees(student, "Still to answer: steps 1, 3.")
    sees(student, "a worksheet, not an exam")
    student.get_by_label("Your name").fill(NAME)
    with student.expect_download() as started:
        student.get_by_role("button", name="Download").click()
    assert started.value.suggested_filename == "answers-pool-everything-or-nothing-1-1-b-Zoë-b-x.txt"
    for path in ("seat 1/a.txt", "seat 2/copy.txt"):
        started.value.save_as(folder / path)
    settle(student)
    assert "Zo" not in student.url + student.evaluate("JSON.stringify(localStorage)")
    student.reload()
    press(student, "My answers")
    expect(student.get_by_label("Your name")).to_have_value(NAME)

    teacher = visit("lessons")
    press(teacher, "Mark homework")
    sees(teacher, "a worksheet, not an exam")
    (folder / "empty.txt").touch()
    (tmp_path / "rest.zip").write_bytes(zipped(made_up_files(built_in()["pool-or-not"], 3)))
    drop(teacher, folder)
    drop(teacher, tmp_path / "rest.zip")
    drop(teacher, STORED / "format_1.txt")
    sees(teacher, "Pool everything, or nothing? (4 students)")
    for cause in ("It repeats class/seat", "class/empty.txt: The file is empty", "It answers “Stored homework”"):
        sees(teacher, cause)
    row = teacher.get_by_role("row").nth(1).locator("th, td")
    assert row.all_text_contents()[:6] == [NAME, "0", "", "✗ A. They would stay where they are", "", WRITTEN]
    assert f'"\'{NAME}",0,' in download(teacher, "Download CSV").read_text(encoding="utf-8-sig")
    press(teacher, "Commonest mistakes", "tab")
    sees(teacher, "The median guess was")

    other = visit(teacher.url)
    sees(other, "Drop the files here")
    settle(other)
    expect(other.get_by_text("left out")).to_have_count(0)
    assert "Zo" not in teacher.evaluate("JSON.stringify([localStorage, sessionStorage])")

    press(teacher, "Clear")
    teacher.locator("input.files").set_input_files(STORED / "format_1.txt")
    sees(teacher, "1 file left out")
    press(teacher, "Mark against a lesson file")
    teacher.get_by_test_id("stFileUploaderDropzoneInput").set_input_files(STORED / "lesson.toml")
    sees(teacher, "Stored homework (1 student)")
    teacher.keyboard.press("Escape")
    press(teacher, "Aspirin", "link")
    sees(teacher, "The common mean is about")
    settle(teacher)
    # The new page's address and then its query are each a step in the history.
    steps = teacher.evaluate(
        "navigation.entries().findLastIndex(({url}) => url.includes('homework=1')) - navigation.currentEntry.index"
    )
    teacher.evaluate("steps => history.go(steps)", steps)
    sees(teacher, "Stored homework (1 student)")
