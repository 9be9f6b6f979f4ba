from gitforge.gates import objections


def test_each_remedy_is_given_once_for_the_first_path():
    text = objections.describe([objections.to_stray(None, "login", path, "not in allow") for path in ("a", "b")])
    assert text.count("Undo the stray") == 1
    assert "--allow a " in text
    assert "b: outside the bounds of login (not in allow)" in text


def test_a_long_list_is_cut():
    many = [objections.to_edit("login", f"file{number}", "not in allow") for number in range(objections.MOST_SHOWN + 5)]
    text = objections.describe(many)
    assert text.count("outside the bounds") == objections.MOST_SHOWN
    assert "and 5 more" in text


def test_the_suggested_pattern_is_one_word_on_one_line():
    assert "--allow 'a?b \\*'" in objections.to_edit("login", "a\nb *", "not in allow").hint
