import pytest
import tiny_siglip
from support import GREEN, Site, encoded, picture, write

from sorter.config import load_config
from sorter.sorting.model import current_model


@pytest.fixture(scope="session")
def tiny_cache(tmp_path_factory, toy):
    site = Site(tmp_path_factory.mktemp("tiny"), toy)
    site.configure(categories=["pets"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tiny_siglip.make_cache(site.home / "cache")))
        current_model(load_config(site.config), writable=False)  # Encodes the vocabulary.
    return site.home / "cache"


@pytest.fixture
def tiny(site, tiny_cache, monkeypatch):
    """A site with the tiny network, which tells colours apart, and green photos in `examples`."""
    tiny_siglip.use_cache(site, tiny_cache, monkeypatch)
    write(site.home / "examples", {f"{n}.jpg": encoded(picture(GREEN, n)) for n in range(6)})
    return site
