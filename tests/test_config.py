import re

import pytest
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
    ],
)
def test_a_mistake_is_told_with_file_line_and_cause(load, line, cause):
    with pytest.raises(ConfigError, match=rf"c\.yaml, line 2: .*{re.escape(cause)}"):
        load(f"action: move\n{line}\n")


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
