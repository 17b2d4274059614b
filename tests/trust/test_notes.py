from support.session import Session


def test_only_risks_just_added_are_told(project):
    project.write({"coherence.config.json": {}, "old.py": "eval(a)\n"}).commit()
    session = Session(project)
    session.start()
    project.write({"mine.py": "exec(b)\n"})  # A person's, uncommitted.

    assert session.write("old.py", "if a:\n    b = eval( a )\n") == ""
    assert session.shell("echo 'f(httponly=False)' >> mine.py") == ""
    assert session.shell("mv old.py new.py") == ""
    assert session.write("tests/test_a.py", "eval(a)\n") == ""
    assert session.write("package.json", "{") == ""
    project.cli("serve", "--stop")
    told = session.shell("echo 'pickle.load(f)' >> mine.py")

    assert "(medium, deserialize.pickle)" in told and "Next: Use JSON" in told
    assert "mine.py:3: «pickle.load(f)»" in told and "mine.py:1" not in told
    assert "new.py:1: «eval(other)»" in session.write("new.py", "eval(other)\n")
    assert not session.is_held()


def test_a_file_that_there_was_no_room_to_read_is_not_blamed(project):
    large = "eval(a)\n" + "# padding\n" * 40_000
    project.write({"coherence.config.json": {}, "a.py": large, "b.py": large})
    session = Session(project)

    assert session.shell("echo 'x = 1' >> a.py") == ""
    told = session.write("b.py", large + "exec(b)\n")

    assert "exec(b)" in told and "eval(a)" not in told


def test_it_is_off_with_the_guard(project):
    project.write({"coherence.config.json": {"features": {"guard": "off"}}}).commit()

    assert Session(project).write("a.py", "eval(a)\n") == ""
