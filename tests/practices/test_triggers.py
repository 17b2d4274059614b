import pytest

from coherence.model.events import Shell
from coherence.practices.triggers import Act
from coherence.practices.when import read_triggers


@pytest.mark.parametrize(
    ("when", "line", "fires"),
    [
        ("command git push", "git push origin main", True),
        ("command git push", "make && sudo /usr/bin/git push", True),
        ("command git push", "sh -c 'cd web; git push'", True),
        ("command git push", "echo $(git push)", True),
        ("command git push", "g'it' pu\\sh", True),
        ("command git push", "git pushy", False),
        ("command git push", "git; push", False),
        ("command git push", "git commit -m 'before git push'", False),
        ("command git push", "cat <<EOF\ngit push\nEOF", False),
        ("command git push", "ls # git push", False),
        ("command git push", "echo git push", False),
        ("command deploy", "./scripts/deploy prod", True),
        ("command deploy", "make deploy", True),
        ("command deploy", "command -v deploy", False),
        ("command deploy", "command deploy", True),
        ("command deploy", "cat scripts/deploy", False),
        ("command deploy", "git add scripts/deploy", False),
        ("command deploy", "git commit -m 'deploy'", False),
        ("command deploy", "notify --topic 'deploy'", False),
        ("command deploy", "coherence enact deploy --step 1=done", False),
        ("command deploy", "uv run coherence query practice deploy", False),
        ("command deploy", "sudo -u ops cat scripts/deploy", False),
        ("command deploy", "find . -name x -exec deploy {} +", True),
        ("command uv run", "uv run pytest", True),
        ("command scripts/deploy", "./scripts/deploy", True),
        ("command manage.py migrate", "python api/manage.py migrate", True),
        ("command npm run deploy:*", "npm run deploy:prod", True),
        ("command npm run deploy:*", "npm run deploy", False),
        ("command tag v?", "git tag v1", True),
        ("edit db/*.sql", "echo x > db/1.sql", True),
        ("edit db/*.sql", "cd db && sed -i s/a/b/ 1.sql", True),
        ("edit db/*.sql", "rm db/1.sql", True),
        ("edit db/*.sql", "cat db/1.sql > /tmp/copy", False),
        ("edit db/*.sql", "touch db/old/1.sql", False),
        ("edit db/*.sql", "rm -r db", True),
        ("edit db/*", "touch db/old/1.sql", False),
        ("edit db/**.sql", "touch db/old/1.sql", True),
        ("edit db/**/*.sql", "touch db/1.sql", True),
        ("edit db/", "touch db/old/.keep", True),
        ("edit app/[id]/*.tsx", "touch 'app/[id]/page.tsx'", True),
        ("edit ** adding DROP TABLE", "echo 'DROP  TABLE a' >> db/1.sql", True),
        ("edit ** adding DROP TABLE", "echo 'SELECT 1' >> db/1.sql", False),
        ("edit **", "touch ../elsewhere", False),
        ("explicit", "explicit", False),
    ],
)
def test_a_shell_line_fires_only_what_it_would_do(project, when, line, fires):
    (trigger,) = read_triggers(when, pytest.fail)

    assert Act(Shell(line), str(project.root), project.root).fires(trigger) is fires
