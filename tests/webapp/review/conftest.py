import shutil
from contextlib import closing

import pytest

from demn.storage.database import Database
from tests.reviewing import FIRST_FORMAT
from tests.support import serving


@pytest.fixture(scope="package")
def database(tmp_path_factory):
    file = shutil.copy(FIRST_FORMAT, tmp_path_factory.mktemp("review"))
    with closing(Database(f"sqlite:///{file}")) as opened:
        yield opened


@pytest.fixture(scope="package")
def server(database, tmp_path_factory):
    settings = {"DATABASE_URL": str(database.engine.url), "DEMN_OWNER_TOKEN": ""}
    with serving(tmp_path_factory.mktemp("server"), **settings) as running:
        yield running
