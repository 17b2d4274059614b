def test_a_scan_of_no_file_gives_no_grade(project):
    project.write({"vendor/a.py": "eval(input())\n", ".gitignore": "*\n"})

    said = project.cli("trust").stdout

    assert "No file was scanned" in said and "(A)" not in said
    assert "code.eval" in project.cli("trust", "vendor").stdout
