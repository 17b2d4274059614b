"""A project that has only `manage.py test`, with real Django and no pytest."""

import json

import pytest
from support.oracles import RUNNERS, assert_verdicts, cli, oracles

from coherence.oracles.discovery import read_suite

MANAGE = """
    import os, sys
    os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
    from django.core.management import execute_from_command_line
    execute_from_command_line(sys.argv)
"""
SETTINGS = """
    INSTALLED_APPS = ["django.contrib.contenttypes", "django.contrib.auth"]
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
    TEST_RUNNER = "runner.Runner"
"""
RUNNER = """
    import os
    from django.test.runner import DiscoverRunner
    class Runner(DiscoverRunner):
        os.environ["OWN_RUNNER"] = "yes"
"""
TESTS = """
    import os, unittest
    from django.contrib.auth.models import User
    from django.test import TestCase
    from shop import LIMIT

    class Users(TestCase):
        def test_stored(self):
            User.objects.create(username=os.environ["OWN_RUNNER"])
            self.assertEqual(User.objects.count(), LIMIT)
        def test_stored_twice(self):
            self.assertEqual(1, 2)
        def test_raises(self):
            {}["key"]
        def test_cases(self):
            for number in (1, 2):
                with self.subTest(number):
                    self.assertEqual(number, 1)
        def test_skips(self):
            self.skipTest("later")
        @unittest.expectedFailure
        def test_expected(self):
            self.fail()

    class Unready(TestCase):
        def setUp(self):
            self.fail("no fixture")
        def test_unready(self): ...
"""
BY_CLASS = """
    from django.test import SimpleTestCase
    class Never(SimpleTestCase):
        @classmethod
        def setUpClass(cls):
            raise OSError("no disk")
        def test_never(self): ...
"""
SITE = {
    "site/manage.py": MANAGE,
    "site/settings.py": SETTINGS,
    "site/runner.py": RUNNER,
    "site/shop/__init__.py": "LIMIT = 1\n",
    "site/shop/tests.py": TESTS,
    "site/shop/test_class.py": BY_CLASS,
    "site/shop/test_broken.py": "import absent\nclass TestIt:\n    def test_unloaded(self): ...\n",
    "coherence.config.json": {"pythonEnvironment": str(RUNNERS.parents[1] / "django")},
}


def test_each_outcome_of_djangos_runner(project):
    expected = {
        "test_stored": ("pass", "passed"),
        "Users.test_stored_twice": ("fail", "1 != 2"),
        "test_raises": ("fail", "KeyError"),
        "test_cases": ("fail", "2 != 1"),
        "test_skips": ("not run", "skipped"),
        "test_expected": ("not run", "skipped"),
        "test_unready": ("not run", "could not be set up"),
        "test_never": ("not run", "no disk"),
        "test_unloaded": ("not run", "absent"),
        "test_unwritten": ("fail", "No test is titled"),
    }
    assert_verdicts(project.write(SITE), expected)


@pytest.mark.full
def test_it_is_refuted_in_a_copy(project):
    project.write(SITE | oracles("test_stored")).commit()
    patch = project.root.parent / "break.patch"
    patch.write_text(project.write({"site/shop/__init__.py": "LIMIT = 2\n"}).git("diff"))

    done = cli(project.write(SITE), "refute", "rule 0", "--patch", patch, "--json")

    assert json.loads(done.stdout)["refutations"][0]["result"] == "witnessed"


@pytest.mark.parametrize(
    ("files", "runner"),
    [
        ({}, "manage.py"),
        ({"pyproject.toml": "[tool.ruff]\n", "tools/conftest.py": ""}, "manage.py"),
        ({"pyproject.toml": "[tool.pytest.ini_options]\n"}, "pytest"),
        ({"site/shop/conftest.py": ""}, "pytest"),
        ({"site/requirements/dev.txt": "pytest-django\n"}, "pytest"),
        ({"requirements/dev.txt": "pytest-django\n"}, "pytest"),
        ({"site/shop/test_more.py": "import pytest\n"}, "pytest"),
        ({"site/manage.py": "from flask_script import Manager\n"}, "pytest"),
    ],
)
def test_pytest_is_chosen_only_where_the_project_speaks_of_it(project, files, runner):
    suite = read_suite(project.write(SITE | files).root)

    assert suite.detected("site/shop/tests.py").runner == runner
