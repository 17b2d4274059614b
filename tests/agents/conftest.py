import pytest
from support.agents.claude import Claude
from support.agents.codex import Codex
from support.shop import copy_shop
from support.wiring import install_hooks


@pytest.fixture
def shop(tmp_path):
    return copy_shop(tmp_path / "the shop")


@pytest.fixture(params=[Claude, Codex])
def agent(request, shop):
    return request.param(install_hooks(shop, request.param.host).commit()).trust()
