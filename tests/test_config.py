import re

import pytest
import yaml
from support import ROOT

from sorter.config import KEYS, ConfigError, load_config


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))

    def load(text, encoding="utf-8"):
        (tmp_path / "c.yaml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "c.yaml")

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_works_as_people_type_it(load, tmp_path, encoding):
    lines = ["incoming: ~/Mes photos/été", "Destination: 2024", 'threshold: "0.3"', "action: Copy"]
    config = load("\r\n".join([*lines, "settle_seconds:", "weights: HUE ", ""]), encoding)
    assert config.incoming == (tmp_path / "home/Mes photos/été",)
    assert config.destination == tmp_path / "2024"
    assert (config.threshold, config.action, config.settle_seconds) == (0.3, "copy", 2)
    assert config.weights.name == "hue.safetensors"


@pytest.mark.parametrize("text", ["", "# nothing\n", "---\n", "incoming: []\nweights: ''"])
def test_what_is_not_set_has_its_default(load, tmp_path, text):
    config = load(text)
    assert config.incoming == (tmp_path / "home/Pictures/incoming",)
    assert (config.threshold, config.weights.stem) == (0.2, "default")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("treshold: 0.3", "did you mean `threshold`"),
        ("action: copy", "duplicate key, already set on line 1"),
        ("threshold: 0,2", "write 0.2"),
        ("threshold: 20", "less than or equal to 1"),
        ("threshold: nan", "finite"),
        ("threshold:\t0.2", "tab"),
        ("settle_seconds: -1", "greater than or equal to 0"),
        ("destination: [a, b]", "single value"),
        ("destination: ~", "write ~/"),
        ("categories: cats, dogs", "put [ ] around a list"),
        ("categories: [../up]", "leave the destination"),
        ("categories: [/etc]", "leave the destination"),
        ("categories: [flowers/.hidden]", "start with a dot"),
        ("categories: [flowers//roses]", "needs a name"),
        ("categories: [pets, Pets]", "`pets` is there already"),
        ("categories: {oscar: ~/oscar}", "write {examples: ~/oscar}"),
        ("categories: {oscar: {example: here}}", "did you mean `examples`"),
        ("categories: {oscar: {examples: [a, b]}}", "takes one folder"),
        ("categories: {pets: [[a cat]]}", "expected words"),
        ("categories: {oscar: {examples:~/oscar}}", "a space after `examples:`"),
        ("categories: [pets:a cat]", "a space after the name"),
        ("categories: [pets; receipts]", "plain commas"),
        ("categories: [“pets”]", "curly quotes"),
        ("categories: [!pets , receipts]", "starts with !"),
        ("categories: none", "write nothing"),
        ("destination: !photos", "starts with !"),
        ("incoming:\n  /a\n  /b", "read as one"),
        ("only:\n  flowers\n  pets", "read as one"),
        ("exclude:\n  Trash\n  Old", "read as one"),
        ("exclude: [a, !b/]", "starts with !"),
        ("exclude: [!b/, a]", "starts with !"),
        ("exclude: [*.gif]", "starts with *"),
        ("exclude: [@eaDir]", "starts with @"),
        ("exclude: [#old]", "starts with #"),
        ("exclude: [IMG_[0-9].jpg]", "quotes around a value that holds ["),
        ('exclude: ["*.gif" "*.png"]', "put a comma"),
        ('exclude: "*.gif", "*.png"', "put [ ] around a list"),
        ("exclude: [Trash/", "not closed"),
        ("exclude: Trash, Old", "several patterns"),
        ("exclude: [Trash/ Old/]", "several patterns"),
        ('exclude: ["*.gif *.png"]', "several patterns"),
        ('exclude: ["*.{gif,png}"]', "which gitignore lacks"),
        ('exclude: ["#old"]', r"write '\#old'"),
        ("exclude: [.gif]", 'write "*.gif"'),
        ("exclude: [\u2018Trash/\u2019]", "curly quotes"),
        (r"exclude: [Trash\old]", "backslash"),
        ("layout: {label}/{year}", "put quotes around it"),
        ('layout: "{label}/{year}', "never closed"),
        ('layout: "{label}/%Y/%m"', "`%Y` is not filled in"),
        ('layout: "{label}/YYYY-MM"', "`YYYY` is not filled in"),
        ('layout: "{label}/${year}"', "`${year}` is not filled in"),
        ("threshold:0.3\nworkers: 1", "a space after the key"),
        ("threshold = 0.3\nworkers: 1", "a plain colon"),
        ("```", "remove the lines of ```"),
    ],
)
def test_a_mistake_is_told_with_file_line_and_cause(load, line, cause):
    with pytest.raises(ConfigError, match=rf"c\.yaml, line 2: .*{re.escape(cause)}"):
        load(f"action: move\n{line}\n")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("  pets\n  receipts", "read as one"),
        ("  pets\n  receipts:", "needs a colon"),
        ("  -pets", "a plain dash and a space"),
        ("  * pets", "start each item of a list with `- `"),
        ("pets:", "indent it if it is a category"),
    ],
)
def test_a_slip_in_a_list_of_categories_makes_no_folder(load, lines, cause):
    with pytest.raises(ConfigError, match=rf"line 2: .*{re.escape(cause)}"):
        load(f"categories:\n{lines}\n")


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "\u3000"])
def test_a_config_pasted_with_no_break_spaces_works_like_a_clean_one(load, space):
    lines = ["destination: out  # here", "categories:", "  oscar: {examples: ~/oscar}", "  pets:"]
    clean = "\n".join([*lines, "exclude:", "  - Trash/", "only: [flowers, pets]", "action: copy"])
    assert load(clean.replace(" ", space), "utf-8-sig") == load(clean)


def test_odd_names_that_are_meant_stay_as_they_are(load, tmp_path):
    patterns = ["Paris, France/", "« Corse »/", "1.30\u202fPM.png", ".git", r"\#old", "!a/", "#"]
    long_path = "/photos of " + "the whole family and " * 5 + "friends"
    settings = {"exclude": patterns, "destination": long_path, "incoming": "Été\u00a0: mer"}
    config = load(yaml.safe_dump(settings, allow_unicode=True) + 'categories: ["-a; b:c"]')
    assert (list(config.exclude), str(config.destination)) == (patterns, long_path)
    assert (config.incoming[0].name, config.categories[0].name) == ("Été\u00a0: mer", "-a; b:c")


def test_categories_may_be_names_phrases_or_examples(load, tmp_path):
    lines = ["sea_life:", "pets: [a cat, a dog]", "flowers/roses/:", "2024: a party"]
    lines.append("oscar: {examples: ~/oscar}")
    as_mapping = load("\n  ".join(["categories:", *lines])).categories
    assert [(it.name, it.phrases, it.examples) for it in as_mapping] == [
        ("sea_life", ("sea life",), None),
        ("pets", ("a cat", "a dog"), None),
        ("flowers/roses", ("roses",), None),
        ("2024", ("a party",), None),
        ("oscar", (), tmp_path / "home/oscar"),
    ]
    as_list = "\n  - ".join(["categories:", *(line.rstrip(":") for line in lines)])
    assert load(as_list).categories == as_mapping
    assert load("categories: sea_life").categories == as_mapping[:1]


def test_every_yaml_example_in_the_docs_is_valid_and_every_key_documented(load):
    pages = [path.read_text() for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))]
    examples = re.findall(r"```yaml\n(.*?)```", "\n".join(pages), re.DOTALL)
    assert examples and all(load(example).lines for example in examples)
    assert all(f"`{key}`" in (ROOT / "docs/config.md").read_text() for key in KEYS)
