from tests.review.conftest import postgres, url

__all__ = ["postgres", "url"]
