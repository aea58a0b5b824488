import re

from demn.view import assets


def test_a_script_imports_only_its_own_feature_and_the_shared_one():
    reached = {
        (path.split("/")[0], other)
        for path, source in assets.modules().items()
        for other in re.findall(r'"\.\./\.\./(\w+)/static/', source)
    }
    assert {other for _, other in reached} == {"shared"}, reached
