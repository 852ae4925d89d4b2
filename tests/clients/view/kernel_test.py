"""The page on a trace of real Linux. tests/kernel/view.bats runs this file."""


def test_every_tab_opens(view):
    view.open("kernel")
    assert view.texts("#verdict")[0].startswith("Complete")
    for key in "2341":
        view.press(key)
    assert view.texts("#lost") == []
